/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_STAGE_H
#define HEDDLE_TOOL_STAGE_H

/* The full path of a part of Heddle, in the tree that holds this program. The caller owns it. */
char *stage_path(const char *relative);

/* The same for a file of Heddle's source. NULL unless that tree is a checkout's build folder. */
char *stage_source(const char *relative);

/* A part, named in printf()'s manner. A part that is missing is fatal. */
char *stage_require(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

#endif
