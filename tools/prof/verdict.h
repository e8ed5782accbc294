/* SPDX-License-Identifier: MIT */
/* The counters in plain words, for the terminal and the report. */
#ifndef HEDDLE_PROF_VERDICT_H
#define HEDDLE_PROF_VERDICT_H

#include "tools/present/label.h"
#include "tools/prof/profile.h"

extern const char *const stall_keys[HEDDLE_STALL_COUNT];
extern const char *const limit_names[HEDDLE_LIMIT_COUNT];

/* What most of a line's time is down to. */
struct label line_verdict(const struct kernel_profile *kernel, const struct line_profile *line);
/* That of the costliest line, after its number. The caller owns it. */
char *kernel_verdict(const struct profile *profile, const struct kernel_profile *kernel);

#define KERNEL_FACTS 9

struct fact {
    const char *name;
    struct label value;
};

void kernel_facts(const struct kernel_profile *kernel, struct fact facts[KERNEL_FACTS]);

#define LINE_COLUMNS 6

extern const char *const line_headings[LINE_COLUMNS];
void line_cells(const struct kernel_profile *kernel, const struct line_profile *line,
                struct label cells[LINE_COLUMNS]);

#endif
