// SPDX-License-Identifier: MIT
/* Leads each connection to HEDDLE_HOST_COMPILER_SOCKET through a tunnel to the host. */
#include "qemu-device/guest/init/init.h"
#include "qemu-device/guest/protocol/tunnel.h"
#include "uapi/heddle_host_compiler.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int listener;

/* A process that init has just forked may still hold the socket. */
static void disconnect(int fd)
{
    shutdown(fd, SHUT_RDWR);
    close(fd);
}

static void *serve_connections(void *unused)
{
    static struct tunnel tunnel;
    struct pollfd waits[TUNNEL_WAITS + 1];

    /* Most commands build nothing, and need not pay for opening the port. */
    waits[TUNNEL_WAITS] = (struct pollfd){listener, POLLIN, 0};
    poll(&waits[TUNNEL_WAITS], 1, -1);
    tunnel_init(&tunnel, open_port(PORT_COMPILER), NULL, disconnect);
    for (;;) {
        tunnel_pollfds(&tunnel, waits);
        if (poll(waits, TUNNEL_WAITS + 1, -1) < 0)
            continue;
        tunnel_transfer(&tunnel, waits);
        if (!waits[TUNNEL_WAITS].revents)
            continue;

        int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0)
            tunnel_open(&tunnel, fd);
    }
    return unused;
}

void serve_compiler(void)
{
    struct sockaddr_un address = {AF_UNIX, HEDDLE_HOST_COMPILER_SOCKET};

    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        chmod(address.sun_path, 0666) < 0 || listen(listener, SOMAXCONN) < 0)
        give_up("cannot make %s: %m", address.sun_path);
    start_thread(serve_connections);
}
