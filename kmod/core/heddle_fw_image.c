// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "heddle_fw_image.h"
#include "uapi/heddle_regs.h"

#define VERSION(major, minor)	((__u32)(major) << 16 | (minor))

/* Evaluates to -EINVAL. */
#define refuse(image, ...) \
	(snprintf((image)->error, HEDDLE_FW_ERROR_SIZE, __VA_ARGS__), -EINVAL)

int heddle_fw_image_parse(struct heddle_fw_image *image, const void *file, size_t size)
{
	struct heddle_fw_header header;

	memset(image, 0, sizeof(*image));
	if (size < sizeof(header))
		return refuse(image, "%zu bytes are too few for a header", size);

	memcpy(&header, file, sizeof(header));
	if (header.magic != HEDDLE_FW_MAGIC)
		return refuse(image, "bad magic number %#x", header.magic);

	image->version = VERSION(header.major, header.minor);
	if (header.major != HEDDLE_FW_MAJOR)
		return refuse(image, "version %u.%u, but the driver needs %u.x",
			      header.major, header.minor, HEDDLE_FW_MAJOR);
	if (header.pad)
		return refuse(image, "padding %#x is not zero", header.pad);
	if (header.payload_offset < sizeof(header) || header.payload_offset > size)
		return refuse(image, "payload offset %u is outside the file's body",
			      header.payload_offset);
	if (!header.payload_size || header.payload_size % 8)
		return refuse(image, "payload size %u is not a positive multiple of 8",
			      header.payload_size);
	if (header.payload_size > HEDDLE_SRAM_SIZE)
		return refuse(image, "payload size %u exceeds the %u bytes of SRAM",
			      header.payload_size, HEDDLE_SRAM_SIZE);
	if (header.payload_size > size - header.payload_offset)
		return refuse(image, "payload size %u runs past the file's %zu bytes",
			      header.payload_size, size);
	if (header.entry >= header.payload_size || header.entry % 4)
		return refuse(image, "entry point %#x is no instruction of the payload",
			      header.entry);

	image->payload = (const __u8 *)file + header.payload_offset;
	image->payload_size = header.payload_size;
	image->entry = header.entry;
	return 0;
}
