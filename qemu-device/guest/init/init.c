// SPDX-License-Identifier: MIT
/* The guest's first process: it prepares the machine as the plan says, then serves the host. */
#include "qemu-device/guest/init/init.h"

#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MODPROBE               "/sbin/modprobe"
#define PORT_POLL_MICROSECONDS 5000
#define PORT_POLL_LIMIT        6000

static struct channel *slot_channel;

void give_up_through(struct channel *channel)
{
    slot_channel = channel;
}

void give_up(const char *pattern, ...)
{
    /* One write, so that no message of the kernel lands in the middle of the line. */
    char reason[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(reason, sizeof(reason), pattern, arguments);
    va_end(arguments);
    if (slot_channel) {
        channel_fail(slot_channel, reason);
        _exit(EXIT_FAILURE);
    }
    dprintf(STDERR_FILENO, INIT_FAILURE_PREFIX "%s\n", reason);
    tcdrain(STDERR_FILENO);
    reboot(RB_AUTOBOOT);
    _exit(EXIT_FAILURE);
}

/* These reach the host's files, where modprobe is, so the host has put them in order. */
static void load_boot_modules(const struct buffer *plan)
{
    for (const char *file = NULL; (file = plan_next(plan, PLAN_BOOT_MODULE, file));) {
        int fd = open(file, O_RDONLY | O_CLOEXEC);
        if (fd < 0 || syscall(SYS_finit_module, fd, "", 0) < 0)
            give_up("cannot load %s: %m", file);
        close(fd);
    }
}

static void raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &request) < 0)
        give_up("cannot raise the loopback interface: %m");
    close(fd);
}

static void load_driver(void)
{
    char *arguments[] = {"modprobe", "heddle", NULL};
    pid_t pid;
    int status;
    errno = posix_spawn(&pid, MODPROBE, NULL, NULL, arguments, environ);
    if (errno)
        give_up("cannot run " MODPROBE " (from the package kmod): %m");
    if (waitpid(pid, &status, 0) < 0 || status != 0)
        give_up("modprobe could not load the heddle driver");
}

static void open_up_cards(size_t expected)
{
    glob_t nodes;
    size_t found = glob("/dev/accel/accel*", 0, NULL, &nodes) == 0 ? nodes.gl_pathc : 0;
    if (found != expected)
        give_up("the heddle driver brought up %zu of %zu cards", found, expected);
    for (size_t i = 0; i < found; i++) {
        if (chmod(nodes.gl_pathv[i], 0666) < 0)
            give_up("cannot open up %s: %m", nodes.gl_pathv[i]);
    }
    globfree(&nodes);
}

static void list_driver_sections(struct buffer *text)
{
    glob_t files;
    if (glob("/sys/module/heddle/sections/*", GLOB_PERIOD, NULL, &files) != 0)
        return;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = basename(files.gl_pathv[i]);
        if (strspn(name, ".") == strlen(name))
            continue;
        buffer_append(text, name, strlen(name));
        buffer_append(text, " ", 1);
        if (buffer_append_file(text, files.gl_pathv[i]) < 0)
            give_up("cannot read %s: %m", files.gl_pathv[i]);
    }
    globfree(&files);
}

/* The port appears a little after its driver has loaded, and has nearly always done so by now. */
int open_port(enum port number)
{
    char pattern[32];

    snprintf(pattern, sizeof(pattern), "/dev/vport*p%d", number);
    for (int attempt = 0; attempt < PORT_POLL_LIMIT; attempt++) {
        glob_t nodes;
        if (glob(pattern, 0, NULL, &nodes) == 0) {
            struct pollfd port = {open(nodes.gl_pathv[0], O_RDWR | O_NONBLOCK | O_CLOEXEC), 0, 0};
            if (port.fd < 0)
                give_up("cannot open %s: %m", nodes.gl_pathv[0]);
            globfree(&nodes);
            /* It shows a hang-up until the news arrives that the host is connected. */
            if (poll(&port, 1, 0) == 0)
                return port.fd;
            close(port.fd);
        }
        usleep(PORT_POLL_MICROSECONDS);
    }
    give_up("found no virtio-serial port to the host");
}

void start_thread(void *(*run)(void *unused))
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    /* A stack of the usual size would be a huge page, and slow each fork. */
    pthread_attr_setstacksize(&attributes, 256 << 10);
    errno = pthread_create(&thread, &attributes, run, NULL);
    if (errno)
        give_up("cannot start a thread: %m");
}

int main(void)
{
    if (getpid() != 1) {
        fputs("heddle-init is the first process of the guest; use 'heddle run'\n", stderr);
        return EXIT_FAILURE;
    }

    static struct buffer plan;
    if (buffer_append_file(&plan, "/" PLAN_FILE) < 0)
        give_up("cannot read the plan: %m");
    load_boot_modules(&plan);
    enter_host_files(&plan);
    serve_threads();
    serve_compiler();

    const char *hostname = plan_next(&plan, PLAN_HOSTNAME, NULL);
    if (sethostname(hostname, strlen(hostname)) < 0)
        give_up("cannot set the host name: %m");
    raise_loopback();

    size_t cards = strtoul(plan_next(&plan, PLAN_CARDS, NULL), NULL, 10);
    if (cards) {
        load_driver();
        open_up_cards(cards);
    }
    if (plan_next(&plan, PLAN_KEPT, NULL))
        serve_slots(open_port(PORT_FRAMES));

    static struct buffer sections;
    if (plan_next(&plan, PLAN_DEBUGGER, NULL))
        list_driver_sections(&sections);
    serve(&(struct channel){.fd = open_port(PORT_FRAMES)}, &sections);
}
