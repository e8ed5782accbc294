// SPDX-License-Identifier: MIT
/*
 * We are a guest in the application, so we use no signals and leave no child for it to find. The
 * process that we spawn forks the real helper and exits at once. From then on the socket is the
 * only tie: each side learns of the other's end by its closing.
 */
#include "compiler/client/connection.h"

#include "compiler/common/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define HELPER_NAME    "heddle-compiler"
#define MAX_LAST_WORDS (64U << 10)

static char helper_path[PATH_MAX + sizeof("/heddle/" HELPER_NAME)];

/* Held for a whole exchange; guards the two descriptors. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int helper_socket = -1;
/* A memory file that takes the helper's standard error, to explain a crash. */
static int helper_output = -1;

static void close_descriptor(int *fd)
{
    int old = *fd;
    *fd = -1;
    if (old >= 0)
        close(old);
}

static void disconnect(void)
{
    close_descriptor(&helper_socket);
    close_descriptor(&helper_output);
}

/* The helper stays the parent's, and the thread that may hold the lock does not exist here. */
static void forget_after_fork(void)
{
    disconnect();
    pthread_mutex_init(&lock, NULL);
}

static void find_helper(void)
{
    const char *chosen = secure_getenv("HEDDLE_COMPILER");
    if (chosen && *chosen) {
        if (!realpath(chosen, helper_path))
            snprintf(helper_path, sizeof(helper_path), "%s", chosen);
        return;
    }

    Dl_info info;
    struct link_map *map = NULL;
    dladdr1(helper_path, &info, (void **)&map, RTLD_DL_LINKMAP);
    char folder[PATH_MAX];
    if (!realpath(map && *map->l_name ? map->l_name : "/proc/self/exe", folder))
        return;
    *strrchr(folder, '/') = '\0';
    snprintf(helper_path, sizeof(helper_path), "%s/" HELPER_NAME, folder);
    if (access(helper_path, F_OK) != 0)
        snprintf(helper_path, sizeof(helper_path), "%s/heddle/" HELPER_NAME, folder);
}

/* At load time, since our own file may have a relative name, and the directory may change. */
__attribute__((constructor)) static void connection_load(void)
{
    find_helper();
    pthread_atfork(NULL, NULL, forget_after_fork);
}

__attribute__((destructor)) static void connection_unload(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    disconnect();
    pthread_mutex_unlock(&lock);
}

const char *connection_helper_path(void)
{
    return helper_path;
}

/* Keeps clear of the numbers that the helper is given, which an application may have closed. */
static int move_up(int fd)
{
    if (fd < 0 || fd > PROTOCOL_SOCKET)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, PROTOCOL_SOCKET + 1);
    close(fd);
    return moved;
}

/* Returns an errno. The helper inherits no signal state, descriptor or environment. */
static int spawn_helper(int socket)
{
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);

    /* The arguments tell whoever lists processes which application this one serves. */
    char client[16];
    snprintf(client, sizeof(client), "%d", getpid());
    char *arguments[] = {helper_path, "--serve", client, NULL};
    char *environment[] = {NULL};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = ENOMEM;
    pid_t child = 0;
    if (!posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
        !posix_spawn_file_actions_adddup2(&actions, helper_output, STDOUT_FILENO) &&
        !posix_spawn_file_actions_adddup2(&actions, helper_output, STDERR_FILENO) &&
        !posix_spawn_file_actions_adddup2(&actions, socket, PROTOCOL_SOCKET) &&
        !posix_spawn_file_actions_addclosefrom_np(&actions, PROTOCOL_SOCKET + 1))
        error = posix_spawn(&child, helper_path, &actions, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);

    /* It does no harm if the application reaps the child first, or ignores SIGCHLD. */
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return error;
}

/* Returns NULL, or what went wrong. */
static const char *start_helper(void)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return strerror(errno);
    helper_socket = move_up(pair[0]);
    int theirs = move_up(pair[1]);
    helper_output = move_up(memfd_create(HELPER_NAME, MFD_CLOEXEC));
    int error = helper_socket < 0 || theirs < 0 || helper_output < 0 ? errno : spawn_helper(theirs);
    close_descriptor(&theirs);
    if (error)
        return strerror(error);

    struct buffer greeting = {0};
    const char *problem = NULL;
    if (!message_receive(helper_socket, &greeting, NULL))
        problem = "it ended at once";
    else if (strcmp(greeting.data, PROTOCOL_GREETING) != 0)
        problem = "it belongs to another version of Heddle";
    buffer_free(&greeting);
    return problem;
}

static void log_last_words(struct buffer *log)
{
    if (helper_output >= 0 && lseek(helper_output, 0, SEEK_SET) == 0)
        buffer_read(log, helper_output, MAX_LAST_WORDS);
}

static bool converse(struct compiler_blob request, struct buffer *reply)
{
    int directory = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool sent = message_send(helper_socket, request, directory);
    close_descriptor(&directory);
    return sent && message_receive(helper_socket, reply, NULL);
}

static enum compiler_status exchange_locked(struct compiler_blob request, struct buffer *reply,
                                            struct buffer *log)
{
    /* An old helper may have been killed while idle, so only a fresh one's end is reported. */
    if (helper_socket >= 0 && converse(request, reply))
        return COMPILER_OK;
    disconnect();

    enum compiler_status status = COMPILER_FAILED;
    const char *problem = start_helper();
    if (problem) {
        buffer_printf(log, "error: cannot start the compiler, %s: %s\n", helper_path, problem);
        status = COMPILER_UNAVAILABLE;
    } else if (converse(request, reply)) {
        return COMPILER_OK;
    } else if (reply->failed) {
        status = COMPILER_NO_MEMORY;
    } else {
        buffer_printf(log, "error: the compiler crashed on this program\n");
    }
    log_last_words(log);
    disconnect();
    return status;
}

enum compiler_status connection_exchange(struct compiler_blob request, struct buffer *reply,
                                         struct buffer *log)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    enum compiler_status status = exchange_locked(request, reply, log);
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    return status;
}
