/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_PROF_LOG_H
#define HEDDLE_PROF_LOG_H

#include "tools/prof/profile.h"

/* Adds a process's log. One that is cut short or damaged counts up to there, with a warning. */
void profile_read_log(struct profile *profile, const char *path);

#endif
