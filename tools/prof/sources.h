/* SPDX-License-Identifier: MIT */
/* The text of the kernels' files. */
#ifndef HEDDLE_PROF_SOURCES_H
#define HEDDLE_PROF_SOURCES_H

#include "tools/prof/profile.h"

/* Valid UTF-8 with no control character but tabs. The caller owns it. */
char *printable(const char *text);

/* Its name and its lines are printable. It has none if it cannot be found. */
struct source {
    char *name;
    char **lines;
    unsigned line_count;
};

/* Takes the file of a place, NULL too. The result is kept for good. */
const struct source *source_of(const struct profile *profile, const char *file);
/* Empty if there is no such line. */
const char *source_line(const struct source *source, unsigned number);

#endif
