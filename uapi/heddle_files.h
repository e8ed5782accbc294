/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What QEMU's virtio-fs device and the file server say to one another, over a
 * stream socket. The device sends each of the guest's FUSE requests as it is,
 * and the server answers in any order.
 */
#ifndef HEDDLE_FILES_H
#define HEDDLE_FILES_H

#include "heddle_types.h"

#define HEDDLE_FILES_DEVICE		"heddle-files-pci"
/* What the guest mounts. */
#define HEDDLE_FILES_TAG		"host"

/* Linux 6.12 reads and writes at most this much in one request. */
#define HEDDLE_FILES_MAX_DATA		(1U << 20)
#define HEDDLE_FILES_MAX_MESSAGE	(HEDDLE_FILES_MAX_DATA + 4096)

/**
 * struct heddle_files_message - comes before each request and each reply
 * @tag: the device's number for a request, which its reply repeats
 * @size: of what follows; from the server, 0 says that the reply will take time
 * @room: in a request, the most that its reply may hold; 0 if it takes none
 */
struct heddle_files_message {
	__u64 tag;
	__u32 size;
	__u32 room;
};

HEDDLE_ASSERT_SIZE(heddle_files_message, 16);

#endif
