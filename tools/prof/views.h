/* SPDX-License-Identifier: MIT */
/* The ways to show a struct profile. */
#ifndef HEDDLE_PROF_VIEWS_H
#define HEDDLE_PROF_VIEWS_H

#include "tools/prof/profile.h"

#include <stdio.h>

void profile_write_summary(FILE *file, const struct profile *profile);
void profile_write_rooflines(FILE *file, const struct profile *profile);

/* For output_write(). */
void profile_write_json(FILE *file, const void *subject);
void profile_write_html(FILE *file, const void *subject);
void profile_write_timeline(FILE *file, const void *subject);

#endif
