// SPDX-License-Identifier: MIT
/* An entry holds a reply. Its key is a hash of the request and of the compiler's build. */
#include "compiler/client/cache.h"

#include "compiler/client/connection.h"
#include "uapi/support/heddle_cache.h"

#include <pthread.h>

static uint64_t compiler_build;

static void identify_compiler(void)
{
    const char *helper = connection_helper_path();
    const char *slash = strrchr(helper, '/');
    char builtins[PATH_MAX];
    snprintf(builtins, sizeof(builtins), "%.*s" BUILTINS_FILE,
             slash ? (int)(slash + 1 - helper) : 0, helper);
    compiler_build = heddle_cache_mix_file(heddle_cache_mix_file(0, helper), builtins);
}

static void check_size_setting(void)
{
    static _Atomic bool warned;
    uint64_t size;
    if (heddle_cache_size(&size) || warned)
        return;
    warned = true;
    fprintf(stderr, "heddle: ignoring " HEDDLE_CACHE_SIZE_VARIABLE "=%s: not a size such as 64M\n",
            heddle_cache_setting(HEDDLE_CACHE_SIZE_VARIABLE));
}

/* False if there is to be no cache. */
static bool locate(struct compiler_blob request, struct heddle_cache *cache,
                   struct heddle_cache_key *key)
{
    check_size_setting();
    if (!heddle_cache_locate(cache, HEDDLE_CACHE_PROGRAMS))
        return false;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_compiler);
    *key = heddle_cache_key(request.data, request.size, compiler_build);
    return true;
}

bool cache_find(struct compiler_blob request, struct buffer *storage, struct reply *reply)
{
    struct heddle_cache cache;
    struct heddle_cache_key key;
    size_t size;
    char *entry = locate(request, &cache, &key) ? heddle_cache_read(&cache, &key, &size) : NULL;
    if (!entry)
        return false;
    buffer_free(storage);
    *storage = (struct buffer){.data = entry, .size = size, .capacity = size + 1};
    return reply_decode(buffer_blob(storage), reply) && dependencies_hold(reply->dependencies);
}

void cache_store(struct compiler_blob request, const struct reply *reply)
{
    struct heddle_cache cache;
    struct heddle_cache_key key;
    if (!locate(request, &cache, &key) || !heddle_cache_make(&cache))
        return;
    struct buffer entry = {0};
    reply_encode(&entry, reply);
    if (!entry.failed)
        heddle_cache_write(&cache, &key, entry.data, entry.size);
    buffer_free(&entry);
}
