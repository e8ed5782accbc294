/* SPDX-License-Identifier: MIT */
/* A kernel's machine code and tables, and how they come from the translator. */
#ifndef HEDDLE_JIT_TRANSLATION_H
#define HEDDLE_JIT_TRANSLATION_H

#include "qemu-device/jit/abi.h"

struct jit_translation {
    atomic_uint references;
    struct jit_reply reply;
    struct jit_safepoint *points;
    struct jit_path *paths;
    struct jit_register *registers;
    uint8_t *code;
    /* Of all the above. */
    size_t bytes;
};

/* Starts the translator that lies beside the model. Returns its socket, or -1 and sets errno. */
int jit_translator_start(void);
void jit_translator_stop(int socket);

/* False if the translator is of no further use. If it merely refused, *translation is NULL. */
bool jit_translate(int socket, const struct jit_request *request, const struct simt_text *text,
                   struct jit_translation **translation);

/* Takes NULL. */
void jit_translation_put(struct jit_translation *translation);

#endif
