// SPDX-License-Identifier: MIT
#include "qemu-device/jit/translation.h"

#include "qemu-device/jit/stream.h"
#include "uapi/support/heddle_beside.h"
#include "uapi/support/heddle_helper.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A compute unit holds a state for each warp, and the scratch memory. */
#define MAX_STATE_SIZE   (128U << 10)
#define MAX_SCRATCH_SIZE (1U << 20)

_Static_assert(JIT_SOCKET == HEDDLE_HELPER_SOCKET, "the translator finds its socket");

int jit_translator_start(void)
{
    const char *dump = getenv(JIT_DUMP_VARIABLE);
    char setting[PATH_MAX], beside[PATH_MAX];
    char *program = secure_getenv("HEDDLE_TRANSLATOR") ?: heddle_beside(beside, JIT_PROGRAM);

    snprintf(setting, sizeof(setting), JIT_DUMP_VARIABLE "=%s", dump ? dump : "");
    /* It holds none of the application's pipes open, unless it may have dumps to explain. */
    return heddle_helper_start((char *[]){program, "--serve", NULL}, (char *[]){setting, NULL},
                               dump ? STDERR_FILENO : HEDDLE_HELPER_SILENT);
}

void jit_translator_stop(int socket)
{
    heddle_helper_stop(socket);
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

bool jit_translate(int socket, const struct jit_request *request, const struct simt_text *text,
                   struct jit_translation **translation)
{
    struct jit_reply reply;

    *translation = NULL;
    if (!stream_send(socket, request, sizeof(*request)) ||
        !stream_send(socket, text, request->text_size) ||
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
