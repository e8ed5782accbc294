// SPDX-License-Identifier: MIT
#include "qemu-device/settings.h"

#include "qemu-device/preset/preset.h"

#include <stdio.h>
#include <string.h>

#define MAX_OPTION_LENGTH 72
#define DEBUGGER          "debugger="

static bool set_parameter(struct heddle_preset *preset, const char *option, char *error,
                          size_t error_size)
{
    char key[MAX_OPTION_LENGTH], reason[128];
    int key_length = (int)strcspn(option, "=");

    snprintf(key, sizeof(key), "%.*s", key_length, option);
    unsigned word = preset_find(key);
    if (!word || !option[key_length])
        snprintf(error, error_size,
                 "unknown option '%s'; there are engine=auto|interp|jit, vectors=avx2, "
                 "clock=real|model, debugger=NAME and the keys of a preset",
                 option);
    else if (!preset_set(preset, word, option + key_length + 1, reason, sizeof(reason)))
        snprintf(error, error_size, "%s %s", key, reason);
    else
        return true;
    return false;
}

static bool apply(struct settings *settings, const char *option, char *error, size_t error_size)
{
    if (strcasecmp(option, "engine=auto") == 0)
        settings->jit.policy = JIT_WHEN_HOT;
    else if (strcasecmp(option, "engine=interp") == 0)
        settings->jit.policy = JIT_NEVER;
    else if (strcasecmp(option, "engine=jit") == 0)
        settings->jit.policy = JIT_ALWAYS;
    else if (strcasecmp(option, "vectors=avx2") == 0)
        settings->jit.narrow_vectors = true;
    else if (strcasecmp(option, "clock=real") == 0)
        settings->preset.is_modelled = false;
    else if (strcasecmp(option, "clock=model") == 0)
        settings->preset.is_modelled = true;
    else if (strncmp(option, DEBUGGER, strlen(DEBUGGER)) == 0)
        snprintf(settings->debugger, sizeof(settings->debugger), "%s", option + strlen(DEBUGGER));
    else
        return set_parameter(&settings->preset, option, error, error_size);
    return true;
}

bool settings_read(struct settings *settings, const char *text, char *error, size_t error_size)
{
    for (size_t length; text && *text; text += length + (text[length] == ',')) {
        char option[MAX_OPTION_LENGTH] = "";

        length = strcspn(text, ",");
        if (length >= sizeof(option)) {
            snprintf(error, error_size, "the option '%.40s...' is too long", text);
            return false;
        }
        memcpy(option, text, length);
        if (!apply(settings, option, error, error_size))
            return false;
    }
    if (settings->jit.policy != JIT_ALWAYS || __builtin_cpu_supports("x86-64-v3"))
        return true;
    snprintf(error, error_size, "engine=jit needs a host with AVX2");
    return false;
}
