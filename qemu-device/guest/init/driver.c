// SPDX-License-Identifier: MIT
/* Loads the driver, once the guest is ready for whoever works on it. */
#include "qemu-device/guest/init/init.h"
#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"

#include <errno.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MODPROBE "/sbin/modprobe"

/* Each line is "ADDRESS TYPE NAME". The kernel's own come first, in order, and its code first. */
static void list_kernel_functions(struct buffer *text)
{
    FILE *symbols = fopen("/proc/kallsyms", "re");
    char line[1024];

    if (!symbols)
        give_up("cannot read the kernel's symbols, which GDB needs: %m");
    while (fgets(line, sizeof(line), symbols) && !strstr(line, " _etext\n")) {
        const char *type = strchr(line, ' ');

        if (type && strchr("tTW", type[1]) && !strstr(line, " __pfx_"))
            buffer_append(text, line, strlen(line));
    }
    fclose(symbols);
}

void await_debugger(struct channel *channel)
{
    struct buffer text = {0};

    list_kernel_functions(&text);
    channel_send(channel, (struct frame_header){.type = FRAME_SYMBOLS, .size = text.size},
                 text.data);
    buffer_free(&text);
    await_frame(channel, FRAME_CONTINUE);
}

static bool run_modprobe(void)
{
    char *arguments[] = {"modprobe", "heddle", NULL};
    pid_t pid;
    int status;

    errno = posix_spawn(&pid, MODPROBE, NULL, NULL, arguments, environ);
    if (errno)
        give_up("cannot run " MODPROBE " (from the package kmod): %m");
    return waitpid(pid, &status, 0) == pid && status == 0;
}

/* Returns how many there are. */
static size_t open_up_cards(void)
{
    glob_t nodes;
    size_t found = glob("/dev/accel/accel*", 0, NULL, &nodes) == 0 ? nodes.gl_pathc : 0;

    for (size_t i = 0; i < found; i++) {
        if (chmod(nodes.gl_pathv[i], 0666) < 0)
            give_up("cannot open up %s: %m", nodes.gl_pathv[i]);
    }
    globfree(&nodes);
    return found;
}

char *load_driver(const struct buffer *plan)
{
    const char *firmware = plan_next(plan, PLAN_OWN_FIRMWARE, NULL);
    size_t expected = strtoul(plan_next(plan, PLAN_CARDS, NULL), NULL, 10);

    if (firmware)
        set_kernel_value("/sys/module/firmware_class/parameters/path", firmware);
    if (!expected)
        return NULL;
    if (!run_modprobe())
        return format("modprobe could not load the heddle driver");

    size_t found = open_up_cards();
    return found == expected
               ? NULL
               : format("the heddle driver brought up %zu of %zu cards", found, expected);
}
