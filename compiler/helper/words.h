/* SPDX-License-Identifier: MIT */
/* Splitting a string of build options into words. */
#ifndef HEDDLE_HELPER_WORDS_H
#define HEDDLE_HELPER_WORDS_H

#include "compiler/helper/job.h"

/* Appends the words, each ended by a zero byte. */
void split_options(struct job *job, const char *text, struct buffer *words);

#endif
