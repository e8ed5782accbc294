// SPDX-License-Identifier: MIT
#include "tests/qtest/qemu.h"

#include <check.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct channel {
    FILE *replies;
    char line[1 << 14];
};

uint8_t *guest_ram;

static pid_t pid;
static int log_file;
static struct channel qtest_channel, qmp_channel;

/* Returns QEMU's end. */
static int open_channel(struct channel *channel)
{
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    channel->replies = fdopen(ends[0], "r");
    ck_assert_ptr_nonnull(channel->replies);
    return ends[1];
}

static bool try_read_line(struct channel *channel)
{
    return fgets(channel->line, sizeof(channel->line), channel->replies);
}

static const char *read_line(struct channel *channel)
{
    if (!try_read_line(channel))
        ck_abort_msg("QEMU died: %.1000s", qemu_log());
    return channel->line;
}

static int share_ram(void)
{
    int file = memfd_create("guest-ram", 0);
    ck_assert_int_eq(ftruncate(file, GUEST_RAM_SIZE), 0);
    guest_ram = mmap(NULL, GUEST_RAM_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ck_assert_ptr_ne(guest_ram, MAP_FAILED);
    return file;
}

static _Noreturn void exec_qemu(const char *arguments, int qtest_end, int qmp_end, int ram_file)
{
    char folder[4096], program[4200], line[2048];
    snprintf(folder, sizeof(folder), "%s/lib/heddle/qemu", getenv("HEDDLE_STAGE"));
    snprintf(program, sizeof(program), "%s/qemu-system-x86_64", folder);
    snprintf(line, sizeof(line),
             "-machine q35,accel=qtest,memory-backend=ram -nodefaults -display none "
             "-object memory-backend-file,id=ram,size=%" PRIu64
             ",share=on,mem-path=/proc/self/fd/%d "
             "-qtest stdio -qtest-log none -chardev socket,id=qmp,fd=%d -mon qmp,mode=control "
             "-global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off %s",
             GUEST_RAM_SIZE, ram_file, qmp_end, arguments);

    char *argv[64] = {program, "-L", folder, "-device", "pcie-root-port,id=bridge,addr=1"};
    size_t count = 5;
    for (char *word = strtok(line, " "); word && count < 63; word = strtok(NULL, " "))
        argv[count++] = word;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(qtest_end, STDIN_FILENO);
    dup2(qtest_end, STDOUT_FILENO);
    dup2(log_file, STDERR_FILENO);
    execv(program, argv); // NOLINT(clang-analyzer-optin.taint.GenericTaint): the build names it
    perror(program);
    _exit(127);
}

static void expect_exit(int wanted)
{
    int status;
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) == wanted,
                  "QEMU's status is %#x: %.1000s", status, qemu_log());
}

bool qemu_start(const char *arguments)
{
    ck_assert_msg(getenv("HEDDLE_STAGE"), "HEDDLE_STAGE must name the build folder");
    signal(SIGPIPE, SIG_IGN);
    int qtest_end = open_channel(&qtest_channel);
    int qmp_end = open_channel(&qmp_channel);
    int ram_file = share_ram();
    log_file = memfd_create("qemu-log", 0);

    pid = fork();
    ck_assert_int_ge(pid, 0);
    if (pid == 0)
        exec_qemu(arguments, qtest_end, qmp_end, ram_file);
    close(qtest_end);
    close(qmp_end);

    /* Only the main loop answers, and it runs once every device has been made. */
    dprintf(fileno(qtest_channel.replies), "endianness\n");
    if (!try_read_line(&qtest_channel)) {
        expect_exit(EXIT_FAILURE);
        return false;
    }
    qmp("qmp_capabilities", "");
    return true;
}

void qemu_stop(void)
{
    qmp("quit", "");
    expect_exit(EXIT_SUCCESS);
}

const char *qemu_log(void)
{
    static char text[1 << 16];
    ssize_t size = pread(log_file, text, sizeof(text) - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

uint64_t qtest(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vdprintf(fileno(qtest_channel.replies), format, values);
    va_end(values);
    dprintf(fileno(qtest_channel.replies), "\n");

    const char *reply = read_line(&qtest_channel);
    if (strncmp(reply, "OK", 2) != 0)
        ck_abort_msg("'%s' got the reply %s", format, reply);
    return strtoull(reply + 2, NULL, 0);
}

uint32_t bus_read32(uint64_t address)
{
    return qtest("readl %#" PRIx64, address);
}

uint64_t bus_read64(uint64_t address)
{
    return qtest("readq %#" PRIx64, address);
}

void bus_write32(uint64_t address, uint32_t value)
{
    qtest("writel %#" PRIx64 " %#x", address, value);
}

void bus_write64(uint64_t address, uint64_t value)
{
    qtest("writeq %#" PRIx64 " %#" PRIx64, address, value);
}

const char *qmp(const char *command, const char *arguments)
{
    dprintf(fileno(qmp_channel.replies), "{'execute': '%s', 'arguments': {%s}}\n", command,
            arguments);
    for (;;) {
        const char *line = read_line(&qmp_channel);
        if (strstr(line, "{\"return\"") == line || strstr(line, "{\"error\"") == line)
            return line;
    }
}
