/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_FW_IMAGE_H
#define HEDDLE_FW_IMAGE_H

#include "heddle_port.h"
#include "uapi/heddle_firmware.h"

#define HEDDLE_FW_ERROR_SIZE	96

/**
 * struct heddle_fw_image - a checked firmware file
 * @payload: the bytes for SRAM, within the file; not aligned
 * @payload_size: how many, a multiple of 8
 * @entry: SRAM offset of the first instruction
 * @version: major << 16 | minor
 * @error: why the file was refused, with the offending value
 */
struct heddle_fw_image {
	const __u8 *payload;
	__u32 payload_size;
	__u32 entry;
	__u32 version;
	char error[HEDDLE_FW_ERROR_SIZE];
};

/* Returns 0, or -EINVAL with image->error set. @file must outlive @image. */
int heddle_fw_image_parse(struct heddle_fw_image *image, const void *file, size_t size);

#endif
