/* SPDX-License-Identifier: MIT */
/* A command that moves a box between a memory object and the process's memory. */
#ifndef HEDDLE_RUNTIME_HOST_TRANSFER_H
#define HEDDLE_RUNTIME_HOST_TRANSFER_H

#include "libruntime/memory/place.h"

struct host_transfer {
    struct place place;
    size_t box[3];
    /* The box's first byte, and its pitches there. */
    char *host;
    size_t host_row_pitch;
    size_t host_slice_pitch;
    bool to_host;
    /* If set, it is called once with the token when the host memory is needed no more. */
    void (*release)(void *token);
    void *token;
};

/* With no host memory, the command moves nothing and merely takes its turn. */
cl_int host_transfer_enqueue(const struct request *request, const struct host_transfer *transfer);

#endif
