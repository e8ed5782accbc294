/* SPDX-License-Identifier: MIT */
/* A preset's fields by name, for the card's options and for preset files. */
#ifndef HEDDLE_PRESET_KEYS_H
#define HEDDLE_PRESET_KEYS_H

#include "uapi/heddle_preset.h"

#include <stdbool.h>
#include <stddef.h>

struct heddle_preset preset_defaults(void);

/* The field's word in union heddle_preset_words, or 0 if there is no such key. */
unsigned preset_find(const char *key);

/* Sets a field that was found. False, with the reason in error, if the value is refused. */
bool preset_set(struct heddle_preset *preset, unsigned word, const char *value, char *error,
                size_t error_size);

#endif
