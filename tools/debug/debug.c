// SPDX-License-Identifier: MIT
/* `heddle debug`: runs the command up to its first kernel, and then waits for GDB. */
#include "tools/debug/debug.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/debug/session.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/run/watch.h"
#include "tools/present/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static const char description[] =
    "Runs a program as 'heddle run' does, with its kernels unoptimised. It stops before the\n"
    "first kernel, and prints the command that connects gdb-multiarch.";

static struct sockaddr_un check_socket(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *whole = format("%s%s%s", folder ?: "", folder ? "/" : "", path);
    struct stat status;

    /* GDB takes a name with a colon for a network address. */
    if (strlen(whole) >= sizeof(address.sun_path) || strpbrk(whole, ":\n"))
        die(EXIT_HEDDLE,
            "the socket's path must have under %zu bytes and no colon: %s; see --socket",
            sizeof(address.sun_path), whole);
    if (lstat(whole, &status) == 0)
        die(EXIT_HEDDLE, "the socket %s exists already", whole);
    memcpy(address.sun_path, whole, strlen(whole));
    *strrchr(whole, '/') = '\0';
    if (access(*whole ? whole : "/", W_OK) != 0)
        die(EXIT_HEDDLE, "cannot make the socket %s: %m", address.sun_path);
    free(whole);
    free(folder);
    return address;
}

static bool await_launch(struct session *session)
{
    while (session_await(session, card_descriptor(&session->card))) {
        if (card_receive(&session->card))
            return true;
    }
    return false;
}

/* The socket appears only now, as GDB does not wait long for an answer. -1 if the command ends. */
static int await_gdb(const struct session *session, const struct sockaddr_un *address)
{
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    char *stem = format("%s/connect", session->folder);
    mode_t mask = umask(S_IRWXG | S_IRWXO);

    output_write(stem, "gdb", session, session_write_script);
    if (listener < 0 || bind(listener, (const struct sockaddr *)address, sizeof(*address)) < 0 ||
        listen(listener, 1) < 0)
        die(EXIT_HEDDLE, "cannot make the socket %s: %m", address->sun_path);
    umask(mask);
    /* A guest's terminal is raw by now. */
    fprintf(stderr, "heddle: stopped before the first kernel; run: gdb-multiarch -x '%s.gdb'%s\n",
            stem, isatty(STDERR_FILENO) ? "\r" : "");
    free(stem);

    int gdb = session_await(session, listener) ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
    unlink(address->sun_path);
    close(listener);
    return gdb;
}

int debug_main(int argc, char **argv)
{
    struct session session = {0};
    struct run_options options;

    if (!run_parse(&options, argc, argv, description))
        return EXIT_SUCCESS;
    session.folder = watch_make_folder();
    char *default_socket = format("%s/socket", session.folder);
    struct sockaddr_un address = check_socket(options.socket ?: default_socket);
    free(default_socket);

    card_listen(&session.card);
    options.debugger = session.card.name;
    session.command_fd = watch_start(&options, HEDDLE_TOOL_DEBUGGER);
    if (!await_launch(&session)) {
        report("the command launched no kernel");
        return watch_end();
    }
    session.socket = address.sun_path;
    session.remote.socket = await_gdb(&session, &address);
    if (session.remote.socket >= 0) {
        session_serve(&session);
        remote_close(&session.remote);
    }
    card_close(&session.card);
    return watch_end();
}
