/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_TTM_H
#define HEDDLE_TTM_H

struct heddle_device;

int heddle_ttm_init(struct heddle_device *hdev);

#endif
