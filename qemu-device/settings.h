/* SPDX-License-Identifier: MIT */
/* The model's options: the text "name=value,..." of its configuration. */
#ifndef HEDDLE_SETTINGS_H
#define HEDDLE_SETTINGS_H

#include "qemu-device/jit/jit.h"
#include "uapi/heddle_preset.h"

struct settings {
    struct jit_settings jit;
    struct heddle_preset preset;
    /* The socket of uapi/heddle_debug.h; empty if there is none. */
    char debugger[64];
};

/* Applies each option in turn; the text may be NULL. False, with the reason in error, at a bad one.
 */
bool settings_read(struct settings *settings, const char *text, char *error, size_t error_size);

#endif
