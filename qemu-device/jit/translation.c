// SPDX-License-Identifier: MIT
#include "qemu-device/jit/translation.h"

#include "qemu-device/jit/stream.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* A compute unit holds a state for each warp, and the scratch memory. */
#define MAX_STATE_SIZE   (128U << 10)
#define MAX_SCRATCH_SIZE (1U << 20)

static char program[PATH_MAX + sizeof(JIT_PROGRAM)];

/* At load time, since the library may have a relative name, and the directory may change. */
__attribute__((constructor)) static void find_translator(void)
{
    const char *chosen = secure_getenv("HEDDLE_TRANSLATOR");
    Dl_info self;

    if (chosen)
        snprintf(program, sizeof(program), "%s", chosen);
    else if (dladdr(program, &self) && realpath(self.dli_fname, program))
        memcpy(strrchr(program, '/') + 1, JIT_PROGRAM, sizeof(JIT_PROGRAM));
}

/* Returns an errno. The process forks the real translator and ends at once. */
static int spawn(int socket)
{
    const char *dump = getenv(JIT_DUMP_VARIABLE);
    char setting[PATH_MAX];
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    pid_t child;

    snprintf(setting, sizeof(setting), JIT_DUMP_VARIABLE "=%s", dump ? dump : "");
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);

    /* It holds none of the application's pipes open, unless it may have dumps to explain. */
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, socket, JIT_SOCKET);
    for (int fd = 0; !error && fd < (dump ? STDERR_FILENO : JIT_SOCKET); fd++)
        error = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(&actions, JIT_SOCKET + 1);
    if (!error)
        error = posix_spawn(&child, program, &actions, &attributes,
                            (char *[]){program, "--serve", NULL}, (char *[]){setting, NULL});
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int jit_translator_start(void)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return -1;

    int error = spawn(pair[1]);
    close(pair[1]);
    if (!error)
        return pair[0];
    close(pair[0]);
    errno = error;
    return -1;
}

static void *receive_table(int socket, struct jit_translation *translation, size_t size)
{
    void *table = malloc(size + 1);

    translation->bytes += size;
    if (table && stream_receive(socket, table, size))
        return table;
    free(table);
    return NULL;
}

static bool receive_parts(int socket, struct jit_translation *made)
{
    const struct jit_reply *reply = &made->reply;

    made->points = receive_table(socket, made, reply->point_count * sizeof(*made->points));
    made->paths = receive_table(socket, made, reply->path_count * sizeof(*made->paths));
    made->registers = receive_table(socket, made, reply->register_count * sizeof(*made->registers));
    made->code =
        mmap(NULL, reply->code_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    made->bytes += reply->code_size;
    return made->points && made->paths && made->registers && made->code != MAP_FAILED &&
           stream_receive(socket, made->code, reply->code_size) &&
           mprotect(made->code, reply->code_size, PROT_READ | PROT_EXEC) == 0;
}

bool jit_translate(int socket, const struct jit_request *request, const uint32_t *words,
                   struct jit_translation **translation)
{
    struct jit_reply reply;

    *translation = NULL;
    if (!stream_send(socket, request, sizeof(*request)) ||
        !stream_send(socket, words, request->code_size) ||
        !stream_receive(socket, &reply, sizeof(reply)))
        return false;
    if (!reply.code_size)
        return true;

    struct jit_translation *made = calloc(1, sizeof(*made));
    if (!made)
        return false;
    made->references = 1;
    made->reply = reply;

    bool received = receive_parts(socket, made);
    if (received && reply.state_size <= MAX_STATE_SIZE && reply.scratch_size <= MAX_SCRATCH_SIZE)
        *translation = made;
    else
        jit_translation_put(made);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow an atomic count. */
    return received;
}

void jit_translation_put(struct jit_translation *translation)
{
    if (!translation || --translation->references)
        return;
    if (translation->code != MAP_FAILED)
        munmap(translation->code, translation->reply.code_size);
    free(translation->points);
    free(translation->paths);
    free(translation->registers);
    free(translation);
}
