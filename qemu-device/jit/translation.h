/* SPDX-License-Identifier: MIT */
/* A kernel's machine code and tables, and how they come from the translator or from the disk. */
#ifndef HEDDLE_JIT_TRANSLATION_H
#define HEDDLE_JIT_TRANSLATION_H

#include "qemu-device/jit/abi.h"

struct jit_translation {
    atomic_uint references;
    struct jit_reply reply;
    const struct jit_safepoint *points;
    const struct jit_path *paths;
    const struct jit_register *registers;
    /* NULL for a refusal. */
    uint8_t *code;
    /* What holds the tables. */
    void *message;
    /* Of all the above. */
    size_t bytes;
};

/* The user's cache of translations. */
struct jit_store;

/* NULL if there is to be none. The caller frees it. */
struct jit_store *jit_store_open(void);
/* Gives a request its key. The deopts are no part of that: a newer reply replaces the older. */
void jit_store_name(const struct jit_store *store, struct jit_request *request,
                    const struct simt_text *text);
/* NULL if it is not there, or is damaged. */
struct jit_translation *jit_store_find(const struct jit_store *store,
                                       const struct jit_request *request);

/*
 * Starts the translator that lies beside the model. It writes to the store, which may be NULL, so a
 * translation that is under way when the application ends is not lost. Returns its socket, or -1
 * and sets errno.
 */
int jit_translator_start(const struct jit_store *store);
void jit_translator_stop(int socket);

/* NULL if the translator is of no further use. */
struct jit_translation *jit_translate(int socket, const struct jit_request *request,
                                      const struct simt_text *text);

/* Takes NULL. */
void jit_translation_put(struct jit_translation *translation);

#endif
