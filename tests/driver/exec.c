// SPDX-License-Identifier: MIT
#include "tests/driver/exec.h"

static uint32_t last_event;

uint32_t long_queue_create(const struct client *client)
{
    struct drm_heddle_queue_create args = {.priority = DRM_HEDDLE_PRIORITY_NORMAL,
                                           .flags = DRM_HEDDLE_QUEUE_LONG_RUNNING |
                                                    DRM_HEDDLE_QUEUE_SYSTEM_SVM};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_QUEUE_CREATE, &args), 0);
    return args.queue;
}

void go_long_running(struct client *client)
{
    client->queue = long_queue_create(client);
}

int try_exec(struct job job, const struct drm_heddle_use *use, uint32_t event)
{
    struct drm_heddle_exec args = {
        .queue = job.queue,
        .size = job.size,
        .commands = job.commands,
        .waits = {(uintptr_t)&job.wait.handle, job.wait.handle != 0, sizeof(job.wait.handle)},
        .uses = {(uintptr_t)use, use != NULL, sizeof(*use)},
        .event = event,
    };
    return try_ioctl(job.client->fd, DRM_IOCTL_HEDDLE_EXEC, &args);
}

uint32_t exec(struct job job)
{
    assert_errno(try_exec(job, NULL, ++last_event), 0);
    return last_event;
}

uint32_t exec_using(struct job job, const struct buffer *buffer, uint32_t use_flags)
{
    struct drm_heddle_use use = {buffer->handle, use_flags};
    assert_errno(try_exec(job, &use, ++last_event), 0);
    return last_event;
}

bool event_is_pending(const struct client *client, uint32_t event)
{
    struct drm_heddle_event_wait args = {.event = event};
    return try_ioctl(client->fd, DRM_IOCTL_HEDDLE_EVENT_WAIT, &args) == ETIME;
}

int event_error(const struct client *client, uint32_t event)
{
    struct drm_heddle_event_wait args = {.event = event, .deadline_ns = INT64_MAX};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_EVENT_WAIT, &args), 0);
    return -args.error;
}

int exec_and_wait(struct job job)
{
    return event_error(job.client, exec(job));
}

void move_to_vram(struct client *client, const struct buffer *buffer)
{
    ck_assert_int_eq(event_error(client, exec_using(marker_job(client), buffer, 0)), 0);
}

void move_to_host(struct client *client, const struct buffer *buffer)
{
    uint32_t event = exec_using(marker_job(client), buffer, DRM_HEDDLE_USE_ON_HOST);
    ck_assert_int_eq(event_error(client, event), 0);
}
