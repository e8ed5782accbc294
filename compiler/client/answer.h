/* SPDX-License-Identifier: MIT */
/* The application's files, as the helper learns of them. */
#ifndef HEDDLE_COMPILER_ANSWER_H
#define HEDDLE_COMPILER_ANSWER_H

#include "compiler/common/buffer.h"

/* Makes the MESSAGE_ANSWER to a MESSAGE_QUESTION. Relative paths start from `directory`. */
void answer_question(struct compiler_blob question, int directory, struct buffer *answer);

#endif
