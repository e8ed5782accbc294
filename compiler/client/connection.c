// SPDX-License-Identifier: MIT
/* One helper serves the whole process, a request at a time. It starts at the first. */
#include "compiler/client/connection.h"

#include "compiler/common/protocol.h"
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

#define HELPER_NAME    "heddle-compiler"
#define MAX_LAST_WORDS (64U << 10)

_Static_assert(PROTOCOL_SOCKET == HEDDLE_HELPER_SOCKET, "the helper finds its socket");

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
    if (!chosen || !*chosen)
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

/* Returns NULL, or what went wrong. */
static const char *start_helper(void)
{
    /* The arguments tell whoever lists processes which application this one serves. */
    char client[16];
    snprintf(client, sizeof(client), "%d", getpid());
    const char *seconds = secure_getenv(TIME_LIMIT_VARIABLE);
    char setting[100];
    snprintf(setting, sizeof(setting), TIME_LIMIT_VARIABLE "=%s", seconds ? seconds : "");

    helper_output = heddle_helper_move_up(memfd_create(HELPER_NAME, MFD_CLOEXEC));
    if (helper_output >= 0)
        helper_socket = heddle_helper_start((char *[]){helper_path, "--serve", client, NULL},
                                            (char *[]){setting, NULL}, helper_output);
    if (helper_socket < 0)
        return strerror(errno);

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
