/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_PREEMPT_H
#define HEDDLE_PREEMPT_H

#include <linux/types.h>

struct dma_fence;
struct heddle_file;

void heddle_preempt_init(struct heddle_file *file);
/* The file's queues and its pager must be gone. */
void heddle_preempt_fini(struct heddle_file *file);

/* For the pager: lets the file's long-running jobs run, if it has any and they are stopped. */
int heddle_preempt_resume(struct heddle_file *file);

bool heddle_is_preempt_fence(const struct dma_fence *fence);

#endif
