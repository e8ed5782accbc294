/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_SHARE_H
#define HEDDLE_SHARE_H

#include <linux/types.h>

struct file;
struct heddle_queue;

/* SYNCOBJ_HANDLE_TO_FD and SYNCOBJ_FD_TO_HANDLE. */
long heddle_share_ioctl(struct file *filp, unsigned int cmd, unsigned long arg);

bool heddle_share_follow(struct heddle_queue *queue);

#endif
