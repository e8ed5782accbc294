// SPDX-License-Identifier: MIT
/*
 * One helper serves the whole process, a request at a time. It starts at the first. In the guest of
 * `heddle run` it is one that the host lends, if the host has one to spare.
 */
#include "compiler/client/connection.h"

#include "compiler/client/answer.h"
#include "compiler/common/protocol.h"
#include "uapi/heddle_host_compiler.h"
#include "uapi/support/heddle_beside.h"
#include "uapi/support/heddle_helper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HELPER_NAME "heddle-compiler"

_Static_assert(PROTOCOL_SOCKET == HEDDLE_HELPER_SOCKET, "the helper finds its socket");

static char helper_path[PATH_MAX + sizeof("/heddle/" HELPER_NAME)];
static bool is_helper_chosen;

/* Held for a whole exchange; guards the two descriptors. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int helper_socket = -1;
/* A memory file that takes a local helper's standard error, to explain a crash. */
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
    int socket = helper_socket;

    helper_socket = -1;
    if (socket >= 0)
        heddle_helper_stop(socket);
    close_descriptor(&helper_output);
}

/* The helper stays the parent's, and the thread that may hold the lock does not exist here. */
static void forget_after_fork(void)
{
    helper_socket = -1;
    close_descriptor(&helper_output);
    pthread_mutex_init(&lock, NULL);
}

static void find_helper(void)
{
    const char *chosen = secure_getenv("HEDDLE_COMPILER");
    is_helper_chosen = chosen && *chosen;
    if (!is_helper_chosen)
        heddle_beside_runtime(helper_path, HELPER_NAME);
    else if (!realpath(chosen, helper_path))
        snprintf(helper_path, sizeof(helper_path), "%s", chosen);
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

/* Returns NULL, or what went wrong. If a path is given, the helper must be that very program. */
static const char *await_greeting(const char *path)
{
    struct buffer greeting = {0};
    enum message_kind kind = message_receive(helper_socket, &greeting);
    struct cursor cursor = {.rest = buffer_blob(&greeting)};
    bool matches = strcmp(cursor_string(&cursor), PROTOCOL_GREETING) == 0 &&
                   (!path || strcmp(cursor_string(&cursor), path) == 0);

    buffer_free(&greeting);
    if (kind != MESSAGE_GREETING)
        return "it ended at once";
    return matches ? NULL : "it belongs to another version of Heddle";
}

/* The cache knows builds by our own helper, so the host's must be the same file. */
static bool borrow_helper(void)
{
    if (is_helper_chosen)
        return false;
    helper_socket =
        heddle_helper_connect(&(struct sockaddr_un){AF_UNIX, HEDDLE_HOST_COMPILER_SOCKET});
    if (helper_socket >= 0 && await_greeting(helper_path))
        disconnect();
    return helper_socket >= 0;
}

/* Returns NULL, or what went wrong. */
static const char *start_helper(void)
{
    /* The arguments tell whoever lists processes which application this one serves. */
    char client[16];
    snprintf(client, sizeof(client), "%d", getpid());

    helper_output = heddle_helper_move_up(memfd_create(HELPER_NAME, MFD_CLOEXEC));
    if (helper_output >= 0)
        helper_socket = heddle_helper_start((char *[]){helper_path, "--serve", client, NULL},
                                            (char *[]){NULL}, helper_output);
    return helper_socket < 0 ? strerror(errno) : await_greeting(NULL);
}

static void log_last_words(struct buffer *log)
{
    if (helper_output >= 0 && lseek(helper_output, 0, SEEK_SET) == 0)
        buffer_read(log, helper_output, MAX_LAST_WORDS);
}

static bool send_settings(void)
{
    struct buffer settings = {0};
    char *directory = getcwd(NULL, 0);

    buffer_put_string(&settings, directory ? directory : "/");
    buffer_put_string(&settings, secure_getenv(TIME_LIMIT_VARIABLE));
    bool sent =
        !settings.failed && message_send(helper_socket, MESSAGE_SETTINGS, buffer_blob(&settings));
    buffer_free(&settings);
    free(directory);
    return sent;
}

/* Returns the kind of the helper's first message that is no question, which is left in `reply`. */
static enum message_kind converse(struct compiler_blob request, struct buffer *reply)
{
    if (!send_settings() || !message_send(helper_socket, MESSAGE_REQUEST, request))
        return MESSAGE_NONE;

    /* Another thread may change the directory during the build. */
    int directory = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    enum message_kind kind = MESSAGE_NONE;
    while (!reply->failed && (kind = message_receive(helper_socket, reply)) == MESSAGE_QUESTION) {
        struct buffer answer = {0};
        answer_question(buffer_blob(reply), directory, &answer);
        reply->failed = answer.failed;
        /* If this fails the helper has ended, and may have said why. */
        if (!answer.failed)
            message_send(helper_socket, MESSAGE_ANSWER, buffer_blob(&answer));
        buffer_free(&answer);
    }
    close_descriptor(&directory);
    return kind;
}

static enum compiler_status exchange_locked(struct compiler_blob request, struct buffer *reply,
                                            struct buffer *log)
{
    /* An old helper may have been killed while idle, so only a fresh one's end is reported. */
    if (helper_socket >= 0 && converse(request, reply) == MESSAGE_REPLY)
        return COMPILER_OK;
    disconnect();

    const char *problem = borrow_helper() ? NULL : start_helper();
    enum message_kind kind = problem ? MESSAGE_NONE : converse(request, reply);
    if (kind == MESSAGE_REPLY)
        return COMPILER_OK;

    enum compiler_status status = COMPILER_FAILED;
    if (problem) {
        buffer_printf(log, "error: cannot start the compiler, %s: %s\n", helper_path, problem);
        status = COMPILER_UNAVAILABLE;
    } else if (reply->failed) {
        status = COMPILER_NO_MEMORY;
    } else {
        buffer_printf(log, "error: the compiler crashed on this program\n");
    }
    if (kind == MESSAGE_LAST_WORDS)
        buffer_append(log, reply->data, reply->size);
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
