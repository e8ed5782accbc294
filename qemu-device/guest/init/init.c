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
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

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

void set_kernel_value(const char *path, const char *value)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || write(fd, value, strlen(value)) < 0)
        give_up("cannot write '%s' to %s: %m", value, path);
    close(fd);
}

struct frame await_frame(struct channel *channel, enum frame_type type)
{
    struct frame frame;
    enum receive_result result;

    while ((result = channel_receive(channel, &frame)) == RECEIVED_NOTHING) {
        struct pollfd wait = channel_pollfd(channel);
        if (poll(&wait, 1, -1) < 0 || !channel_transfer(channel, wait.revents))
            give_up("the host has gone");
    }
    if (result == RECEIVED_GARBAGE || frame.header.type != type)
        give_up("the host broke the protocol");
    return frame;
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

    static struct channel channel;
    channel.fd = open_port(PORT_FRAMES);
    if (plan_next(&plan, PLAN_DEBUGGER, NULL))
        await_debugger(&channel);

    bool rescue = plan_next(&plan, PLAN_RESCUE, NULL);
    if (rescue) {
        rescue_survive_oopses();
        set_kernel_value("/dev/kmsg", "<4>" DRIVER_MARK "\n");
    }
    const char *failure = load_driver(&plan);
    if (failure && !rescue)
        give_up("%s" RESCUE_ADVICE, failure);
    rescue_boot(failure);

    if (plan_next(&plan, PLAN_KEPT, NULL))
        serve_slots(channel.fd);
    serve(&channel);
}
