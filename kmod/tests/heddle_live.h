/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A client of the machine's first card, for suites that need the real thing. It
 * goes through the file's operations, as a process would. A function that
 * returns no error asserts that it had none.
 */
#ifndef HEDDLE_LIVE_H
#define HEDDLE_LIVE_H

#include <drm/drm_file.h>
#include <kunit/test.h>

#include "kmod/heddle_device.h"
#include "uapi/heddle_mmu.h"
#include "uapi/heddle_packets.h"

/* Nothing is bound here unless a test does so. */
#define LIVE_FREE_ADDRESS	0xffff900000000000ULL

/**
 * struct live_buffer - a buffer that is bound, writable and executable, and mapped
 * @handle: its handle
 * @size: its size
 * @address: its device address
 * @words: its CPU mapping
 */
struct live_buffer {
	u32 handle;
	u64 size;
	u64 address;
	u32 __user *words;
};

/**
 * struct live_client - test->priv
 * @hdev: the card
 * @file: the open node
 * @user: a page of user memory, for arguments
 * @user_used: how much of it is taken; it is handed out round and round
 * @queue: a queue
 * @next_address: the next free device address
 * @packets: a buffer for packets and code
 * @packets_used: how much of it is taken
 * @ballast: VRAM that the test has taken, to make it scarce
 */
struct live_client {
	struct heddle_device *hdev;
	struct file *file;
	u8 __user *user;
	size_t user_used;
	u32 queue;
	u64 next_address;
	struct live_buffer packets;
	size_t packets_used;
	struct list_head ballast;
};

/* A suite's init and exit. The test is skipped if there is no card. */
int live_init(struct kunit *test);
void live_exit(struct kunit *test);

static inline struct live_client *live(struct kunit *test)
{
	return test->priv;
}

static inline struct heddle_file *live_file(struct kunit *test)
{
	return ((struct drm_file *)live(test)->file->private_data)->driver_priv;
}

int live_ioctl(struct kunit *test, unsigned int request, void *args);
/* The start of a text file. */
const char *live_read_file(struct kunit *test, const char *path);
void live_write_file(struct kunit *test, const char *path, const char *text);

u32 live_queue(struct kunit *test);
/* One that also reaches the process's memory. */
u32 live_long_queue(struct kunit *test);
u32 live_create(struct kunit *test, u64 size, u32 flags);
int live_bind(struct kunit *test, struct drm_heddle_bind_op op);
struct live_buffer live_buffer(struct kunit *test, u64 size, u32 flags);
u32 live_word(struct kunit *test, const u32 __user *word);

struct heddle_packet_fill live_fill_packet(u64 address, u32 size, u32 value);
struct heddle_packet_launch live_spin_packet(struct kunit *test);

/* Each submits one packet after the syncobj @wait, if that is not 0, and gives its own. */
u32 live_submit(struct kunit *test, u32 queue, u32 wait, const struct heddle_packet_header *packet);
u32 live_fill(struct kunit *test, u32 queue, u32 wait, u64 address, u32 size, u32 value);
u32 live_spin(struct kunit *test, u32 queue);
/* Waits for a syncobj, and gives its fence's error. */
int live_result(struct kunit *test, u32 syncobj);
void live_expect_working(struct kunit *test);

/* The same for a long-running queue. The job names a buffer, unless @use.handle is 0. */
void live_exec(struct kunit *test, u32 queue, const struct heddle_packet_header *packet,
	       struct drm_heddle_use use, u32 event);
int live_event(struct kunit *test, u32 event);

#endif
