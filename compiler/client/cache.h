/* SPDX-License-Identifier: MIT */
/* The program cache. It only saves time, so none of its failures is an error. */
#ifndef HEDDLE_COMPILER_CACHE_H
#define HEDDLE_COMPILER_CACHE_H

#include "compiler/common/protocol.h"

/* Finds the reply to an encoded request, if its files are unchanged. It points into storage. */
bool cache_find(struct compiler_blob request, struct buffer *storage, struct reply *reply);
void cache_store(struct compiler_blob request, const struct reply *reply);

#endif
