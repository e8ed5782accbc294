// SPDX-License-Identifier: MIT
#include "tests/driver/jobs.h"

#include <linux/sync_file.h>
#include <poll.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#define HD_EXIT 0x0000100b

static const uint32_t gate_code[] = {
    0x00100293, /*    li       t0, 1 */
    0x00450593, /*    addi     a1, a0, 4 */
    0x0055a02f, /* 1: amoadd.w zero, t0, (a1) */
    0x4005232f, /*    amoor.w  t1, zero, (a0) */
    0xfe030ce3, /*    beqz     t1, 1b */
    0x00853383, /*    ld       t2, 8(a0) */
    0x0053a023, /*    sw       t0, 0(t2) */
    HD_EXIT,
};

static struct job make_job(struct client *client, struct heddle_packet_header *packet,
                           enum heddle_opcode opcode, uint32_t size)
{
    static const struct heddle_record blank;

    *packet = (struct heddle_packet_header){
        .opcode = opcode, .size = size, .record = arena_add(client, &blank, sizeof(blank))};
    return (struct job){
        .client = client,
        .queue = client->queue,
        .commands = arena_add(client, packet, size),
        .size = size,
        .record = arena_pointer(client, packet->record),
    };
}

struct job marker_job(struct client *client)
{
    struct heddle_packet_header packet;
    return make_job(client, &packet, HEDDLE_PACKET_MARKER, sizeof(packet));
}

struct job fill_job(struct client *client, uint64_t address, uint64_t size, uint32_t value)
{
    struct heddle_packet_fill packet = {
        .dst.address = address, .size = {size, 1, 1}, .pattern_size = sizeof(value)};
    memcpy(packet.pattern, &value, sizeof(value));
    return make_job(client, &packet.header, HEDDLE_PACKET_FILL, sizeof(packet));
}

struct job copy_job(struct client *client, uint64_t to, uint64_t from, uint64_t size)
{
    struct heddle_packet_copy packet = {
        .dst.address = to, .src.address = from, .size = {size, 1, 1}};
    return make_job(client, &packet.header, HEDDLE_PACKET_COPY, sizeof(packet));
}

struct job launch_job(struct client *client, uint64_t code, uint32_t code_size, uint64_t arguments,
                      uint64_t groups)
{
    struct heddle_packet_launch packet = {
        .code = code,
        .code_size = code_size,
        .arguments = arguments,
        .global_size = {groups, 1, 1},
        .group_size = {1, 1, 1},
        .dimensions = 1,
        .max_compute_units = 1,
    };
    return make_job(client, &packet.header, HEDDLE_PACKET_LAUNCH, sizeof(packet));
}

struct job gate_job_at(struct client *client, uint64_t gate)
{
    return launch_job(client, arena_add(client, gate_code, sizeof(gate_code)), sizeof(gate_code),
                      gate, 1);
}

struct job gate_job(struct client *client, volatile struct gate **gate)
{
    static const struct gate closed;
    uint64_t address = arena_add(client, &closed, sizeof(closed));

    *gate = arena_pointer(client, address);
    (*gate)->target = address + offsetof(struct gate, passed);
    return gate_job_at(client, address);
}

struct job endless_job(struct client *client)
{
    const uint32_t code = HD_EXIT;
    return launch_job(client, arena_add(client, &code, sizeof(code)), sizeof(code), 0,
                      UINT64_C(1) << 50);
}

void await_beat(const volatile struct gate *gate)
{
    for (uint32_t before = gate->beats; gate->beats == before;)
        usleep(1000);
}

void gate_open(volatile struct gate *gate)
{
    gate->open = 1;
}

void gate_fail(volatile struct gate *gate)
{
    gate->target = FREE_ADDRESS;
    gate_open(gate);
}

int try_submit(struct job job)
{
    struct drm_heddle_submit args = {
        .queue = job.queue,
        .size = job.size,
        .commands = job.commands,
        .waits = {(uintptr_t)&job.wait, job.wait.handle != 0, sizeof(job.wait)},
        .signals = {(uintptr_t)&job.signal, job.signal.handle != 0, sizeof(job.signal)},
    };
    return try_ioctl(job.client->fd, DRM_IOCTL_HEDDLE_SUBMIT, &args);
}

uint32_t submit(struct job job)
{
    if (!job.signal.handle)
        job.signal.handle = syncobj_create(job.client);
    ck_assert_int_eq(try_submit(job), 0);
    return job.signal.handle;
}

int run(struct job job)
{
    return fence_error(job.client, submit(job));
}

void assert_works(struct client *client)
{
    struct buffer buffer = buffer_create(client, PAGE, IN_VRAM);
    ck_assert_int_eq(run(fill_job(client, buffer.address, PAGE, 0x600d)), 0);
    ck_assert(holds_only(buffer.words, PAGE, 0x600d));
}

uint32_t syncobj_create(const struct client *client)
{
    uint32_t handle;
    ck_assert_int_eq(drmSyncobjCreate(client->fd, 0, &handle), 0);
    return handle;
}

bool fence_is_pending(const struct client *client, uint32_t fence)
{
    return drmSyncobjWait(client->fd, &fence, 1, 0, 0, NULL) == -ETIME;
}

void fence_wait(const struct client *client, uint32_t fence)
{
    ck_assert_int_eq(drmSyncobjWait(client->fd, &fence, 1, INT64_MAX, 0, NULL), 0);
}

int fence_export(const struct client *client, uint32_t fence)
{
    int sync_file;
    ck_assert_int_eq(drmSyncobjExportSyncFile(client->fd, fence, &sync_file), 0);
    return sync_file;
}

uint32_t fence_import(const struct client *client, int sync_file)
{
    uint32_t handle = syncobj_create(client);
    ck_assert_int_eq(drmSyncobjImportSyncFile(client->fd, handle, sync_file), 0);
    return handle;
}

int sync_file_error(int sync_file)
{
    struct sync_file_info info = {0};

    ck_assert_int_eq(poll(&(struct pollfd){.fd = sync_file, .events = POLLIN}, 1, -1), 1);
    assert_errno(try_ioctl(sync_file, SYNC_IOC_FILE_INFO, &info), 0);
    ck_assert_int_ne(info.status, 0);
    return info.status < 0 ? -info.status : 0;
}

int fence_error(const struct client *client, uint32_t fence)
{
    int sync_file = fence_export(client, fence);
    int error = sync_file_error(sync_file);
    close(sync_file);
    return error;
}
