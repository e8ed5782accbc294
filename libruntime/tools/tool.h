/* SPDX-License-Identifier: MIT */
/* The tool that the process runs under, if any, and its folder: see uapi/heddle_tools.h. */
#ifndef HEDDLE_RUNTIME_TOOL_H
#define HEDDLE_RUNTIME_TOOL_H

#include "compiler/compiler.h"
#include "uapi/heddle_tools.h"

#include <limits.h>

/* It is settled when the library is loaded. */
extern enum heddle_tool active_tool;

struct tool_path {
    char text[PATH_MAX];
};

struct tool_path tool_path(const char *name);
/* Makes a file there, unless it exists. True if it did not. A failure is reported. */
bool tool_save(const char *name, struct compiler_blob contents);

/* Builds as the tool needs, and leaves the source for it. */
struct compiler_result tool_compile(struct compiler_request request);
/* It names the tool, so that applications that keep binaries keep those apart. */
const char *tool_driver_version(void);

#endif
