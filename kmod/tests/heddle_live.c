// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <drm/drm_syncobj.h>
#include <linux/file.h>
#include <linux/mman.h>
#include <linux/uaccess.h>

#include "heddle_live.h"

#define USER_SIZE	SZ_16K

/* A test is a kernel thread, which sees no files by itself. */
static struct file *open_as_init(const char *path, int flags)
{
	struct file *file;

	scoped_with_init_fs()
		file = filp_open(path, flags, 0);

	return file;
}

/* Copies bytes to user memory, and gives their address there. */
static u64 live_to_user(struct kunit *test, const void *bytes, size_t size)
{
	struct live_client *client = live(test);
	u8 __user *place;

	if (client->user_used + size > USER_SIZE)
		client->user_used = 0;

	place = client->user + client->user_used;
	client->user_used += ALIGN(size, 8);
	KUNIT_ASSERT_EQ(test, copy_to_user(place, bytes, size), 0);
	return (uintptr_t)place;
}

int live_ioctl(struct kunit *test, unsigned int request, void *args)
{
	struct file *file = live(test)->file;
	u64 user = live_to_user(test, args, _IOC_SIZE(request));
	int err = file->f_op->unlocked_ioctl(file, request, user);

	KUNIT_ASSERT_EQ(test, copy_from_user(args, u64_to_user_ptr(user), _IOC_SIZE(request)), 0);
	return err;
}

const char *live_read_file(struct kunit *test, const char *path)
{
	char *text = kunit_kzalloc(test, PAGE_SIZE, GFP_KERNEL);
	struct file *file;
	char __user *user;
	ssize_t size;

	KUNIT_ASSERT_NOT_NULL(test, text);
	user = u64_to_user_ptr(live_to_user(test, text, PAGE_SIZE));
	file = open_as_init(path, O_RDONLY);
	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, file, "%s", path);
	size = file->f_op->read(file, user, PAGE_SIZE - 1, &file->f_pos);
	fput(file);

	KUNIT_ASSERT_GT(test, size, 0);
	KUNIT_ASSERT_EQ(test, copy_from_user(text, user, size), 0);
	return text;
}

void live_write_file(struct kunit *test, const char *path, const char *text)
{
	char __user *user = u64_to_user_ptr(live_to_user(test, text, strlen(text)));
	struct file *file = open_as_init(path, O_WRONLY);

	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, file, "%s", path);
	KUNIT_EXPECT_GT(test, file->f_op->write(file, user, strlen(text), &file->f_pos), 0);
	fput(file);
}

static u32 create_queue(struct kunit *test, u32 flags)
{
	struct drm_heddle_queue_create args = { DRM_HEDDLE_PRIORITY_NORMAL, .flags = flags };

	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_QUEUE_CREATE, &args), 0);
	return args.queue;
}

u32 live_queue(struct kunit *test)
{
	return create_queue(test, 0);
}

u32 live_long_queue(struct kunit *test)
{
	return create_queue(test, DRM_HEDDLE_QUEUE_LONG_RUNNING | DRM_HEDDLE_QUEUE_SYSTEM_SVM);
}

u32 live_create(struct kunit *test, u64 size, u32 flags)
{
	struct drm_heddle_bo_create args = { .size = size, .flags = flags };

	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_BO_CREATE, &args), 0);
	return args.handle;
}

int live_bind(struct kunit *test, struct drm_heddle_bind_op op)
{
	struct drm_heddle_vm_bind args = {
		.ops = { live_to_user(test, &op, sizeof(op)), 1, sizeof(op) },
	};

	return live_ioctl(test, DRM_IOCTL_HEDDLE_VM_BIND, &args);
}

struct live_buffer live_buffer(struct kunit *test, u64 size, u32 flags)
{
	struct live_client *client = live(test);
	struct drm_heddle_bo_mmap_offset map = { .handle = live_create(test, size, flags) };
	struct drm_heddle_bind_op op = {
		.flags = DRM_HEDDLE_BIND_WRITE | DRM_HEDDLE_BIND_EXEC,
		.handle = map.handle,
		.address = client->next_address,
		.size = size,
	};
	unsigned long words;

	client->next_address += ALIGN(size + 1, SZ_2M);
	KUNIT_ASSERT_EQ(test, live_bind(test, op), 0);
	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_BO_MMAP_OFFSET, &map), 0);
	words = kunit_vm_mmap(test, client->file, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			      map.offset);
	KUNIT_ASSERT_TRUE(test, words && !IS_ERR_VALUE(words));

	return (struct live_buffer){ map.handle, size, op.address, (u32 __user *)words };
}

u32 live_word(struct kunit *test, const u32 __user *word)
{
	u32 value;

	KUNIT_ASSERT_EQ(test, get_user(value, word), 0);
	return value;
}

static u64 to_card(struct kunit *test, const void *bytes, size_t size)
{
	struct live_client *client = live(test);
	size_t offset = client->packets_used;

	client->packets_used += ALIGN(size, 8);
	KUNIT_ASSERT_LE(test, client->packets_used, client->packets.size);
	KUNIT_ASSERT_EQ(test, copy_to_user(client->packets.words + offset / 4, bytes, size), 0);
	return client->packets.address + offset;
}

u32 live_submit(struct kunit *test, u32 queue, u32 wait, const struct heddle_packet_header *packet)
{
	struct drm_heddle_sync syncs[2] = { { .handle = wait } };
	struct drm_syncobj_create signal = {};
	struct drm_heddle_submit args = {
		.queue = queue,
		.size = packet->size,
		.commands = to_card(test, packet, packet->size),
		.waits = { .count = wait != 0, .stride = sizeof(*syncs) },
		.signals = { .count = 1, .stride = sizeof(*syncs) },
	};

	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_SYNCOBJ_CREATE, &signal), 0);
	syncs[1].handle = signal.handle;
	args.waits.pointer = live_to_user(test, syncs, sizeof(syncs));
	args.signals.pointer = args.waits.pointer + sizeof(*syncs);
	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_SUBMIT, &args), 0);
	return signal.handle;
}

void live_exec(struct kunit *test, u32 queue, const struct heddle_packet_header *packet,
	       struct drm_heddle_use use, u32 event)
{
	struct drm_heddle_exec args = {
		.queue = queue,
		.size = packet->size,
		.commands = to_card(test, packet, packet->size),
		.uses = { live_to_user(test, &use, sizeof(use)), use.handle != 0, sizeof(use) },
		.event = event,
	};

	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_EXEC, &args), 0);
}

int live_event(struct kunit *test, u32 event)
{
	struct drm_heddle_event_wait args = { .event = event, .deadline_ns = S64_MAX };

	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_EVENT_WAIT, &args), 0);
	return args.error;
}

struct heddle_packet_fill live_fill_packet(u64 address, u32 size, u32 value)
{
	struct heddle_packet_fill fill = {
		.header = { .opcode = HEDDLE_PACKET_FILL, .size = sizeof(fill) },
		.dst.address = address,
		.size = { size, 1, 1 },
		.pattern_size = sizeof(value),
	};

	memcpy(fill.pattern, &value, sizeof(value));
	return fill;
}

u32 live_fill(struct kunit *test, u32 queue, u32 wait, u64 address, u32 size, u32 value)
{
	struct heddle_packet_fill fill = live_fill_packet(address, size, value);

	return live_submit(test, queue, wait, &fill.header);
}

struct heddle_packet_launch live_spin_packet(struct kunit *test)
{
	const u32 jump_to_itself = 0x0000006f;

	return (struct heddle_packet_launch){
		.header = { HEDDLE_PACKET_LAUNCH, .size = sizeof(struct heddle_packet_launch) },
		.code = to_card(test, &jump_to_itself, sizeof(jump_to_itself)),
		.code_size = sizeof(jump_to_itself),
		.global_size = { 1, 1, 1 },
		.group_size = { 1, 1, 1 },
		.dimensions = 1,
	};
}

u32 live_spin(struct kunit *test, u32 queue)
{
	struct heddle_packet_launch launch = live_spin_packet(test);

	return live_submit(test, queue, 0, &launch.header);
}

int live_result(struct kunit *test, u32 syncobj)
{
	struct drm_file *file = live(test)->file->private_data;
	struct dma_fence *fence;
	int status;

	KUNIT_ASSERT_EQ(test, drm_syncobj_find_fence(file, syncobj, 0, 0, &fence), 0);
	dma_fence_wait(fence, false);
	status = dma_fence_get_status(fence);
	dma_fence_put(fence);
	return min(status, 0);
}

void live_expect_working(struct kunit *test)
{
	struct live_buffer buffer = live_buffer(test, PAGE_SIZE, 0);
	u32 job = live_fill(test, live(test)->queue, 0, buffer.address, PAGE_SIZE, 0x600d);

	KUNIT_EXPECT_EQ(test, live_result(test, job), 0);
	KUNIT_EXPECT_EQ(test, live_word(test, buffer.words + 1023), 0x600d);
}

int live_init(struct kunit *test)
{
	struct live_client *client = kunit_kzalloc(test, sizeof(*client), GFP_KERNEL);
	struct file *file;
	struct drm_file *drm_file;

	KUNIT_ASSERT_NOT_NULL(test, client);
	file = open_as_init("/dev/accel/accel0", O_RDWR);
	if (IS_ERR(file))
		kunit_skip(test, "there is no card");

	test->priv = client;
	INIT_LIST_HEAD(&client->ballast);
	client->file = file;
	drm_file = file->private_data;
	if (file->f_op->owner != THIS_MODULE)
		kunit_skip(test, "the first accelerator is another driver's");

	client->hdev = to_heddle_device(drm_file->minor->dev);
	client->user = (u8 __user *)kunit_vm_mmap(test, NULL, 0, USER_SIZE, PROT_READ | PROT_WRITE,
						  MAP_ANONYMOUS | MAP_PRIVATE, 0);
	client->next_address = HEDDLE_VA_DEVICE_START;
	client->queue = live_queue(test);
	client->packets = live_buffer(test, SZ_128K, DRM_HEDDLE_BO_HOST);
	return 0;
}

/* The test's thread has gone, but may not have dropped its mappings of the file yet. */
void live_exit(struct kunit *test)
{
	struct live_client *client = live(test);

	if (!client)
		return;

	if (client->hdev)
		heddle_vram_free(&client->hdev->vram, &client->ballast);
	while (file_count(client->file) > 1)
		schedule_timeout_uninterruptible(1);
	__fput_sync(client->file);
}
