/* SPDX-License-Identifier: MIT */
/* Whole files, for the tools that build and read device binaries. "-" is stdin or stdout. */
#ifndef HEDDLE_CC_FILE_H
#define HEDDLE_CC_FILE_H

#include "compiler/compiler.h"

#define EXIT_USAGE 2

/* Both end the program with a message if they fail. The caller frees the data. */
struct compiler_blob file_read(const char *path);
void file_write(const char *path, struct compiler_blob contents);

#endif
