// SPDX-License-Identifier: MIT
#include "qemu-device/jit/translation.h"

#include "qemu-device/jit/stream.h"
#include "uapi/support/heddle_beside.h"
#include "uapi/support/heddle_cache.h"
#include "uapi/support/heddle_helper.h"

#include <cpuid.h>
#include <sys/mman.h>

_Static_assert(JIT_SOCKET == HEDDLE_HELPER_SOCKET, "the translator finds its socket");
_Static_assert(sizeof((struct jit_request){0}.key) >= sizeof(struct heddle_cache_key), "it fits");

struct jit_store {
    struct heddle_cache cache;
    /* A hash of the translator's build and the host's features. */
    uint64_t seed;
};

static char *translator_path(char beside[PATH_MAX])
{
    return secure_getenv("HEDDLE_TRANSLATOR") ?: heddle_beside(beside, JIT_PROGRAM);
}

static const char *dump_folder(void)
{
    return heddle_cache_setting(JIT_DUMP_VARIABLE);
}

/* Its model, its features, and whether the system lets programs use AVX-512. */
static uint64_t hash_host(void)
{
    static const unsigned leaves[][2] = {{1, 0}, {7, 0}, {7, 1}, {0x80000001, 0}};
    unsigned words[sizeof(leaves) / sizeof(*leaves)][4] = {0};

    for (size_t i = 0; i < sizeof(leaves) / sizeof(*leaves); i++)
        __get_cpuid_count(leaves[i][0], leaves[i][1], &words[i][0], &words[i][1], &words[i][2],
                          &words[i][3]);
    /* This one has the number of the core that was asked. */
    words[0][1] = 0;
    return XXH3_64bits_withSeed(words, sizeof(words), __builtin_cpu_supports("x86-64-v4"));
}

struct jit_store *jit_store_open(void)
{
    struct jit_store *store = malloc(sizeof(*store));
    char beside[PATH_MAX];

    /* Whoever asks for dumps wants each kernel translated. */
    if (!store || dump_folder() || !heddle_cache_locate(&store->cache, HEDDLE_CACHE_TRANSLATIONS)) {
        free(store);
        return NULL;
    }
    store->cache.is_sealed = true;
    store->seed = heddle_cache_mix_file(hash_host(), translator_path(beside));
    return store;
}

void jit_store_name(const struct jit_store *store, struct jit_request *request,
                    const struct simt_text *text)
{
    const struct {
        struct jit_shape shape;
        uint32_t narrow_vectors;
    } target = {request->shape, request->narrow_vectors};
    struct heddle_cache_key key = heddle_cache_key(
        text, request->text_size, XXH3_64bits_withSeed(&target, sizeof(target), store->seed));

    memcpy(request->key, key.text, sizeof(key.text));
}

static void *map_code(const void *bytes, size_t size)
{
    void *code =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    if (code == MAP_FAILED)
        return NULL;
    if (mprotect(memcpy(code, bytes, size), size, PROT_READ | PROT_EXEC) == 0)
        return code;
    munmap(code, size);
    return NULL;
}

/* Takes over a whole reply. */
static struct jit_translation *unpack(struct jit_reply *reply)
{
    struct jit_translation *made = malloc(sizeof(*made));
    size_t size = jit_reply_size(reply), tables = size - reply->code_size;
    void *code =
        made && reply->code_size ? map_code((uint8_t *)reply + tables, reply->code_size) : NULL;

    if (!made || (reply->code_size && !code)) {
        free(made);
        free(reply);
        return NULL;
    }
    *made = (struct jit_translation){.references = 1, .reply = *reply, .code = code, .bytes = size};
    made->message = realloc(reply, tables) ?: reply;
    made->registers = (const struct jit_register *)((struct jit_reply *)made->message + 1);
    made->points = (const struct jit_safepoint *)(made->registers + made->reply.register_count);
    made->paths = (const struct jit_path *)(made->points + made->reply.point_count);
    return made;
}

struct jit_translation *jit_store_find(const struct jit_store *store,
                                       const struct jit_request *request)
{
    struct heddle_cache_key key;
    size_t size = 0;

    memcpy(key.text, request->key, sizeof(key.text));

    struct jit_reply *reply = heddle_cache_read(&store->cache, &key, &size);
    if (reply && size >= sizeof(*reply) && size == jit_reply_size(reply))
        return unpack(reply);
    free(reply);
    return NULL;
}

int jit_translator_start(const struct jit_store *store)
{
    char setting[PATH_MAX], beside[PATH_MAX], limit[32];
    char *arguments[] = {translator_path(beside), "--serve", NULL, limit, NULL};

    if (store && heddle_cache_make(&store->cache)) {
        arguments[2] = (char *)store->cache.folder;
        snprintf(limit, sizeof(limit), "%" PRIu64, store->cache.limit_blocks);
    }
    snprintf(setting, sizeof(setting), JIT_DUMP_VARIABLE "=%s", dump_folder() ?: "");
    /* It holds none of the application's pipes open, unless it may have dumps to explain. */
    return heddle_helper_start(arguments, (char *[]){setting, NULL},
                               dump_folder() ? STDERR_FILENO : HEDDLE_HELPER_SILENT);
}

void jit_translator_stop(int socket)
{
    heddle_helper_stop(socket);
}

struct jit_translation *jit_translate(int socket, const struct jit_request *request,
                                      const struct simt_text *text)
{
    struct jit_reply head;

    if (!stream_send(socket, request, sizeof(*request)) ||
        !stream_send(socket, text, request->text_size) ||
        !stream_receive(socket, &head, sizeof(head)))
        return NULL;

    struct jit_reply *reply = malloc(jit_reply_size(&head));
    if (!reply || !stream_receive(socket, reply + 1, jit_reply_size(&head) - sizeof(head))) {
        free(reply);
        return NULL;
    }
    *reply = head;
    return unpack(reply);
}

void jit_translation_put(struct jit_translation *translation)
{
    if (!translation || --translation->references)
        return;
    if (translation->code)
        munmap(translation->code, translation->reply.code_size);
    free(translation->message);
    free(translation);
}
