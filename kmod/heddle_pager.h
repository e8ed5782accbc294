/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_PAGER_H
#define HEDDLE_PAGER_H

struct heddle_file;

void heddle_pager_init(struct heddle_file *file);
/* The file's queues must be gone. */
void heddle_pager_fini(struct heddle_file *file);
/* Any context may call this, for a file that has a queue. */
void heddle_pager_kick(struct heddle_file *file);

#endif
