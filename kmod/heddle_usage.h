/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_USAGE_H
#define HEDDLE_USAGE_H

struct drm_file;
struct drm_printer;
struct heddle_device;
struct heddle_queue;

/* These need fw_lock. */
void heddle_usage_begin(struct heddle_queue *queue);
void heddle_usage_collect(struct heddle_queue *queue);
void heddle_usage_collect_all(struct heddle_device *hdev);

void heddle_usage_show_card(struct drm_printer *p, struct heddle_device *hdev);
void heddle_usage_show_file(struct drm_printer *p, struct drm_file *file);

#endif
