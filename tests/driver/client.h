/* SPDX-License-Identifier: MIT */
/* A small client of the driver. Its functions fail the test, unless their name starts with try. */
#ifndef HEDDLE_TESTS_DRIVER_CLIENT_H
#define HEDDLE_TESTS_DRIVER_CLIENT_H

#include "uapi/heddle_accel.h"
#include "uapi/heddle_mmu.h"
#include "uapi/heddle_packets.h"

#include <check.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <xf86drm.h>

#define PAGE ((size_t)4096)
#define MIB  ((size_t)1 << 20)

#define IN_VRAM    0
#define IN_HOST    DRM_HEDDLE_BO_HOST
#define READ_ONLY  0
#define READ_WRITE DRM_HEDDLE_BIND_WRITE

/* No client binds anything here unless its test does. */
#define FREE_ADDRESS UINT64_C(0xffff900000000000)

/* Check's own comparison would print an ioctl's number with every macro in it expanded. */
#define assert_errno(call, expected)                                                               \
    do {                                                                                           \
        int actual = (call);                                                                       \
        ck_assert_msg(actual == (expected), "%s gave errno %d, not %s", #call, actual, #expected); \
    } while (0)

struct buffer {
    uint32_t handle;
    uint64_t address;
    size_t size;
    uint32_t *words;
};

/* An open file with one queue. Every client hands out the same device addresses. */
struct client {
    int fd;
    uint32_t queue;
    uint64_t next_address;
    /* Host memory for packets and code, which is never reused. */
    struct buffer arena;
    size_t arena_used;
};

struct client client_open(unsigned card);
/* Unmaps all that buffer_map() has mapped, so that closing a file ends it. */
void unmap_all_buffers(void);

/* Returns 0 or an errno. */
int try_ioctl(int fd, unsigned long request, void *args);
struct drm_heddle_get_info card_info(int fd);
uint32_t queue_create(const struct client *client);
void queue_destroy(const struct client *client, uint32_t queue);

uint32_t handle_create(const struct client *client, size_t size, uint32_t flags);
void handle_close(const struct client *client, uint32_t handle);
uint64_t mmap_offset(const struct client *client, uint32_t handle);
uint32_t *buffer_map(int fd, uint64_t offset, size_t size);
/* Bound writable, and mapped. */
struct buffer buffer_create(struct client *client, size_t size, uint32_t flags);

int try_bind(const struct client *client, struct drm_heddle_bind_op op);
/* Binds a whole buffer at a new address, and returns that. */
uint64_t bind_anywhere(struct client *client, uint32_t handle, size_t size, uint32_t rights);
void unbind(const struct client *client, uint64_t address, uint64_t size);

/* Copies bytes into the arena, and returns their device address. */
uint64_t arena_add(struct client *client, const void *bytes, size_t size);
void *arena_pointer(const struct client *client, uint64_t address);

/* In a sequence, every word differs. Sizes are in bytes. */
void write_sequence(uint32_t *words, size_t size, uint32_t seed);
bool holds_sequence(const uint32_t *words, size_t size, uint32_t seed);
bool holds_only(const uint32_t *words, size_t size, uint32_t value);

#endif
