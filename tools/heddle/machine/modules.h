/* SPDX-License-Identifier: MIT */
/* Finds the files of the guest's modules, and in them the source lines of a call trace. */
#ifndef HEDDLE_TOOL_MODULES_H
#define HEDDLE_TOOL_MODULES_H

#include "qemu-device/guest/protocol/buffer.h"
#include "tools/heddle/options/options.h"

/*
 * Appends where a module with symbols may be, the likeliest first, each ended by NUL. They are
 * patterns for glob(), to be followed by the file's name.
 */
void modules_list_folders(const struct run_options *options, struct buffer *patterns);

struct source_lines {
    char *all;   /* as in "io.h:59, inlined at tiny.c:42" */
    char *place; /* the innermost that is not in a header, if any is */
};

/*
 * For a line of the kernel's log that has "FUNCTION+0xOFFSET/0xSIZE [MODULE]". False if it has
 * none, or the module's lines are not to be found. The caller owns the strings.
 */
bool modules_find_lines(const struct run_options *options, const char *message,
                        struct source_lines *lines);

#endif
