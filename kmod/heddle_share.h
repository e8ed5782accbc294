/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_SHARE_H
#define HEDDLE_SHARE_H

#include <linux/types.h>

struct dma_fence;
struct file;
struct heddle_device;
struct heddle_queue;

/* SYNCOBJ_HANDLE_TO_FD and SYNCOBJ_FD_TO_HANDLE. */
long heddle_share_ioctl(struct file *filp, unsigned int cmd, unsigned long arg);

void heddle_share_fence(struct heddle_device *hdev, struct dma_fence *fence);
bool heddle_share_follow(struct heddle_queue *queue);

#endif
