// SPDX-License-Identifier: MIT
#include "tests/driver/client.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define ARENA_SIZE   (16 * PAGE)
#define MAX_MAPPINGS 64

static struct {
    void *start;
    size_t size;
} mappings[MAX_MAPPINGS];
static unsigned mapping_count;

int try_ioctl(int fd, unsigned long request, void *args)
{
    return drmIoctl(fd, request, args) ? errno : 0;
}

struct drm_heddle_get_info card_info(int fd)
{
    struct drm_heddle_get_info info = {0};
    assert_errno(try_ioctl(fd, DRM_IOCTL_HEDDLE_GET_INFO, &info), 0);
    return info;
}

uint32_t queue_create(const struct client *client)
{
    struct drm_heddle_queue_create args = {.priority = DRM_HEDDLE_PRIORITY_NORMAL};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_QUEUE_CREATE, &args), 0);
    return args.queue;
}

void queue_destroy(const struct client *client, uint32_t queue)
{
    struct drm_heddle_queue_destroy args = {.queue = queue};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_QUEUE_DESTROY, &args), 0);
}

uint32_t handle_create(const struct client *client, size_t size, uint32_t flags)
{
    struct drm_heddle_bo_create args = {.size = size, .flags = flags};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_CREATE, &args), 0);
    return args.handle;
}

void handle_close(const struct client *client, uint32_t handle)
{
    ck_assert_int_eq(drmCloseBufferHandle(client->fd, handle), 0);
}

uint64_t mmap_offset(const struct client *client, uint32_t handle)
{
    struct drm_heddle_bo_mmap_offset args = {.handle = handle};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_MMAP_OFFSET, &args), 0);
    return args.offset;
}

uint32_t *buffer_map(int fd, uint64_t offset, size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    ck_assert_msg(start != MAP_FAILED, "mmap: %s", strerror(errno));
    ck_assert_uint_lt(mapping_count, MAX_MAPPINGS);
    mappings[mapping_count].start = start;
    mappings[mapping_count++].size = size;
    return start;
}

void unmap_all_buffers(void)
{
    for (; mapping_count; mapping_count--)
        munmap(mappings[mapping_count - 1].start, mappings[mapping_count - 1].size);
}

int try_bind(const struct client *client, struct drm_heddle_bind_op op)
{
    struct drm_heddle_vm_bind args = {.ops = {(uintptr_t)&op, 1, sizeof(op)}};
    return try_ioctl(client->fd, DRM_IOCTL_HEDDLE_VM_BIND, &args);
}

uint64_t bind_anywhere(struct client *client, uint32_t handle, size_t size, uint32_t rights)
{
    struct drm_heddle_bind_op op = {
        .flags = rights, .handle = handle, .address = client->next_address, .size = size};
    ck_assert_int_eq(try_bind(client, op), 0);
    /* Large pages can be used, and an overrun finds nothing. */
    client->next_address += (size / (2 * MIB) + 1) * 2 * MIB;
    return op.address;
}

void unbind(const struct client *client, uint64_t address, uint64_t size)
{
    struct drm_heddle_bind_op op = {.op = DRM_HEDDLE_BIND_UNMAP, .address = address, .size = size};
    ck_assert_int_eq(try_bind(client, op), 0);
}

static struct buffer make_buffer(struct client *client, size_t size, uint32_t flags,
                                 uint32_t rights)
{
    struct buffer buffer = {.handle = handle_create(client, size, flags), .size = size};
    buffer.address = bind_anywhere(client, buffer.handle, size, rights);
    buffer.words = buffer_map(client->fd, mmap_offset(client, buffer.handle), size);
    return buffer;
}

struct buffer buffer_create(struct client *client, size_t size, uint32_t flags)
{
    return make_buffer(client, size, flags, READ_WRITE);
}

struct client client_open(unsigned card)
{
    char path[32];
    snprintf(path, sizeof(path), "/dev/accel/accel%u", card);

    struct client client = {.fd = open(path, O_RDWR), .next_address = HEDDLE_VA_DEVICE_START};
    ck_assert_msg(client.fd >= 0, "%s: %s", path, strerror(errno));
    client.queue = queue_create(&client);
    client.arena = make_buffer(&client, ARENA_SIZE, IN_HOST, READ_WRITE | DRM_HEDDLE_BIND_EXEC);
    return client;
}

void *arena_pointer(const struct client *client, uint64_t address)
{
    return (char *)client->arena.words + (address - client->arena.address);
}

uint64_t arena_add(struct client *client, const void *bytes, size_t size)
{
    uint64_t address = client->arena.address + client->arena_used;

    client->arena_used += (size + 7) / 8 * 8;
    ck_assert_uint_le(client->arena_used, ARENA_SIZE);
    memcpy(arena_pointer(client, address), bytes, size);
    return address;
}

static uint32_t sequence_word(size_t index, uint32_t seed)
{
    return (uint32_t)index * 2654435761U + seed;
}

void write_sequence(uint32_t *words, size_t size, uint32_t seed)
{
    for (size_t i = 0; i < size / sizeof(*words); i++)
        words[i] = sequence_word(i, seed);
}

bool holds_sequence(const uint32_t *words, size_t size, uint32_t seed)
{
    for (size_t i = 0; i < size / sizeof(*words); i++) {
        if (words[i] != sequence_word(i, seed))
            return false;
    }
    return true;
}

bool holds_only(const uint32_t *words, size_t size, uint32_t value)
{
    return words[0] == value && memcmp(words, words + 1, size - sizeof(*words)) == 0;
}
