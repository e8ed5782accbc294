// SPDX-License-Identifier: MIT
#include "compiler/client/cache.h"
#include "compiler/client/connection.h"

#include <stdlib.h>
#include <string.h>

static struct compiler_result result_of(const struct reply *reply)
{
    struct compiler_result result = {.status = reply->status};
    if (reply->log.size)
        result.log = strndup(reply->log.data, reply->log.size);
    if (reply->status != COMPILER_OK)
        return result;

    result.binary = malloc(reply->binary.size);
    if (result.binary) {
        memcpy(result.binary, reply->binary.data, reply->binary.size);
        result.binary_size = reply->binary.size;
    } else {
        result.status = COMPILER_NO_MEMORY;
    }
    return result;
}

static struct compiler_result failure(enum compiler_status status, const char *log)
{
    return (struct compiler_result){.status = status, .log = strdup(log)};
}

static struct compiler_result ask_helper(struct compiler_blob request, struct buffer *storage)
{
    struct buffer log = {0};
    enum compiler_status status = connection_exchange(request, storage, &log);
    if (status != COMPILER_OK)
        return (struct compiler_result){.status = status, .log = log.data};

    struct reply reply;
    if (!reply_decode(buffer_blob(storage), &reply))
        return failure(COMPILER_FAILED, "error: the compiler's reply makes no sense\n");
    if (reply.status == COMPILER_OK && reply.repeatable)
        cache_store(request, &reply);
    return result_of(&reply);
}

struct compiler_result compiler_run(const struct compiler_request *request)
{
    struct buffer message = {0};
    struct buffer storage = {0};
    struct reply reply;
    struct compiler_result result;

    request_encode(&message, request);
    if (message.failed)
        result = failure(COMPILER_NO_MEMORY, "error: out of memory\n");
    else if (message.size > PROTOCOL_MAX_SIZE)
        result = failure(COMPILER_FAILED, "error: the program is larger than 1 GiB\n");
    else if (cache_find(buffer_blob(&message), &storage, &reply))
        result = result_of(&reply);
    else
        result = ask_helper(buffer_blob(&message), &storage);
    buffer_free(&storage);
    buffer_free(&message);
    return result;
}
