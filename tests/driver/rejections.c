// SPDX-License-Identifier: MIT
/* Each test spoils one field of a call, sees it refused, mends the field, and sees it taken. */
#include "tests/driver/exec.h"
#include "tests/driver/fixture.h"

#include <stdio.h>
#include <string.h>

#define UNKNOWN_ID 999

static struct calls {
    struct drm_heddle_bo_create create;
    struct drm_heddle_bo_userptr userptr;
    struct drm_heddle_bo_mmap_offset mmap;
    struct drm_heddle_vm_bind bind, unbind;
    struct drm_heddle_bind_op map, unmap;
    uint64_t future_field_of_unmap;
    struct drm_heddle_queue_create queue;
    struct drm_heddle_queue_destroy destroy;
    struct drm_heddle_submit submit;
    struct drm_heddle_sync wait, signal;
    struct drm_heddle_query query;
    struct drm_heddle_exec exec;
    uint32_t awaited;
    struct drm_heddle_use use;
    struct drm_heddle_event_wait event_wait;
} calls;

#define CALL(name, member) DRM_IOCTL_HEDDLE_##name, &calls.member
#define FIELD(member)      #member, &calls.member, sizeof(calls.member)

static const struct rejection {
    unsigned long request;
    void *args;
    const char *field_name;
    void *field;
    size_t field_size;
    uint64_t value;
    int error;
} rejections[] = {
    {CALL(BO_CREATE, create), FIELD(create.size), 0, EINVAL},
    {CALL(BO_CREATE, create), FIELD(create.size), PAGE + 1, EINVAL},
    {CALL(BO_CREATE, create), FIELD(create.size), VRAM_SIZE + PAGE, ENOMEM},
    {CALL(BO_CREATE, create), FIELD(create.size), -PAGE, ENOMEM},
    {CALL(BO_CREATE, create), FIELD(create.flags), 8, EINVAL},
    {CALL(BO_CREATE, create), FIELD(create.flags), DRM_HEDDLE_BO_MANAGED, EINVAL},
    {CALL(BO_CREATE, create), FIELD(create.flags), MANAGED | IN_HOST, EINVAL},

    {CALL(BO_USERPTR, userptr), FIELD(userptr.address), 0, EFAULT},
    {CALL(BO_USERPTR, userptr), FIELD(userptr.address), PAGE + 8, EINVAL},
    {CALL(BO_USERPTR, userptr), FIELD(userptr.address), UINT64_C(1) << 63, EFAULT},
    {CALL(BO_USERPTR, userptr), FIELD(userptr.size), 0, EINVAL},
    {CALL(BO_USERPTR, userptr), FIELD(userptr.size), 8, EINVAL},
    {CALL(BO_USERPTR, userptr), FIELD(userptr.size), -PAGE, EINVAL},
    {CALL(BO_USERPTR, userptr), FIELD(userptr.size), UINT64_C(1) << 44, ENOMEM},
    {CALL(BO_USERPTR, userptr), FIELD(userptr.flags), 2, EINVAL},

    {CALL(BO_MMAP_OFFSET, mmap), FIELD(mmap.handle), UNKNOWN_ID, ENOENT},
    {CALL(BO_MMAP_OFFSET, mmap), FIELD(mmap.pad), 1, EINVAL},

    {CALL(VM_BIND, bind), FIELD(bind.pad), 1, EINVAL},
    {CALL(VM_BIND, bind), FIELD(bind.ops.pointer), 0, EFAULT},
    {CALL(VM_BIND, bind), FIELD(bind.ops.count), 1025, E2BIG},
    {CALL(VM_BIND, bind), FIELD(bind.ops.stride), 32, EINVAL},
    {CALL(VM_BIND, bind), FIELD(bind.ops.stride), 4104, E2BIG},
    {CALL(VM_BIND, bind), FIELD(map.op), 2, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.flags), 4, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.handle), UNKNOWN_ID, ENOENT},
    {CALL(VM_BIND, bind), FIELD(map.pad), 1, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.offset), 8, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.offset), 2 * PAGE, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.offset), -PAGE, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.address), 0, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.address), FREE_ADDRESS + 8, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.address), HEDDLE_VA_SHARED_END, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.address), HEDDLE_VA_LOCAL, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.size), 0, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.size), 8, EINVAL},
    {CALL(VM_BIND, bind), FIELD(map.size), 3 * PAGE, EINVAL},
    {CALL(VM_BIND, unbind), FIELD(unmap.flags), READ_WRITE, EINVAL},
    {CALL(VM_BIND, unbind), FIELD(unmap.handle), 1, EINVAL},
    {CALL(VM_BIND, unbind), FIELD(unmap.offset), PAGE, EINVAL},
    {CALL(VM_BIND, unbind), FIELD(unmap.size), -PAGE, EINVAL},
    {CALL(VM_BIND, unbind), FIELD(future_field_of_unmap), 1, E2BIG},

    {CALL(QUEUE_CREATE, queue), FIELD(queue.priority), 3, EINVAL},
    {CALL(QUEUE_CREATE, queue), FIELD(queue.flags), 4, EINVAL},
    {CALL(QUEUE_CREATE, queue), FIELD(queue.flags), DRM_HEDDLE_QUEUE_SYSTEM_SVM, EINVAL},
    {CALL(QUEUE_CREATE, queue), FIELD(queue.pad), 1, EINVAL},
    {CALL(QUEUE_DESTROY, destroy), FIELD(destroy.queue), 0, ENOENT},
    {CALL(QUEUE_DESTROY, destroy), FIELD(destroy.queue), UNKNOWN_ID, ENOENT},
    {CALL(QUEUE_DESTROY, destroy), FIELD(destroy.pad), 1, EINVAL},

    {CALL(SUBMIT, submit), FIELD(submit.queue), UNKNOWN_ID, ENOENT},
    {CALL(SUBMIT, submit), FIELD(submit.size), 0, EINVAL},
    {CALL(SUBMIT, submit), FIELD(submit.size), 20, EINVAL},
    {CALL(SUBMIT, submit), FIELD(submit.size), MIB + 8, EINVAL},
    {CALL(SUBMIT, submit), FIELD(submit.commands), FREE_ADDRESS + 4, EINVAL},
    {CALL(SUBMIT, submit), FIELD(submit.waits.pointer), 0, EFAULT},
    {CALL(SUBMIT, submit), FIELD(submit.waits.count), 1025, E2BIG},
    {CALL(SUBMIT, submit), FIELD(submit.waits.stride), 8, EINVAL},
    {CALL(SUBMIT, submit), FIELD(submit.signals.pointer), 0, EFAULT},
    {CALL(SUBMIT, submit), FIELD(submit.signals.count), 1025, E2BIG},
    {CALL(SUBMIT, submit), FIELD(submit.signals.stride), 8, EINVAL},
    {CALL(SUBMIT, submit), FIELD(wait.handle), UNKNOWN_ID, ENOENT},
    {CALL(SUBMIT, submit), FIELD(wait.pad), 1, EINVAL},
    {CALL(SUBMIT, submit), FIELD(wait.point), 1, EINVAL},
    {CALL(SUBMIT, submit), FIELD(signal.handle), UNKNOWN_ID, ENOENT},
    {CALL(SUBMIT, submit), FIELD(signal.pad), 1, EINVAL},

    {CALL(QUERY, query), FIELD(query.what), 1, EINVAL},
    {CALL(QUERY, query), FIELD(query.pointer), 0, EFAULT},
    {CALL(EXEC, exec), FIELD(exec.queue), UNKNOWN_ID, ENOENT},
    {CALL(EXEC, exec), FIELD(exec.size), 0, EINVAL},
    {CALL(EXEC, exec), FIELD(exec.commands), FREE_ADDRESS + 4, EINVAL},
    {CALL(EXEC, exec), FIELD(exec.event), 0, EINVAL},
    {CALL(EXEC, exec), FIELD(exec.event), DRM_HEDDLE_MAX_EVENT + 1, EINVAL},
    {CALL(EXEC, exec), FIELD(exec.pad), 1, EINVAL},
    {CALL(EXEC, exec), FIELD(exec.waits.pointer), 0, EFAULT},
    {CALL(EXEC, exec), FIELD(exec.waits.count), 1025, E2BIG},
    {CALL(EXEC, exec), FIELD(exec.uses.pointer), 0, EFAULT},
    {CALL(EXEC, exec), FIELD(exec.uses.count), 4097, E2BIG},
    {CALL(EXEC, exec), FIELD(awaited), UNKNOWN_ID, ENOENT},
    {CALL(EXEC, exec), FIELD(use.handle), UNKNOWN_ID, ENOENT},
    {CALL(EXEC, exec), FIELD(use.flags), 2, EINVAL},
    {CALL(EVENT_WAIT, event_wait), FIELD(event_wait.event), UNKNOWN_ID, ENOENT},
};

static void prepare_calls(void)
{
    static _Alignas(PAGE) char page[PAGE];
    uint32_t handle = handle_create(client, 2 * PAGE, IN_VRAM);
    struct job job = marker_job(client);
    struct job long_job = job;

    long_job.queue = long_queue_create(client);
    uint32_t event = exec(long_job);
    calls = (struct calls){
        .query = {.size = 4, .pointer = (uintptr_t)page},
        .exec = {.queue = long_job.queue,
                 .size = job.size,
                 .commands = job.commands,
                 .waits = {(uintptr_t)&calls.awaited, 1, sizeof(calls.awaited)},
                 .uses = {(uintptr_t)&calls.use, 1, sizeof(calls.use)},
                 .event = event + 1},
        .awaited = event,
        .use.handle = handle,
        .event_wait = {.event = event, .deadline_ns = INT64_MAX},
        .create.size = PAGE,
        .userptr = {.address = (uintptr_t)page, .size = PAGE},
        .mmap.handle = handle,
        .bind.ops = {(uintptr_t)&calls.map, 1, sizeof(calls.map)},
        .unbind.ops = {(uintptr_t)&calls.unmap, 1, sizeof(calls.unmap) + sizeof(uint64_t)},
        .map = {.handle = handle, .address = FREE_ADDRESS, .size = PAGE},
        .unmap = {.op = DRM_HEDDLE_BIND_UNMAP, .address = FREE_ADDRESS, .size = PAGE},
        .destroy.queue = client->queue,
        .submit = {.queue = job.queue, .size = job.size, .commands = job.commands},
        .wait.handle = submit(job),
        .signal.handle = syncobj_create(client),
    };
    calls.submit.waits = (struct drm_heddle_array){(uintptr_t)&calls.wait, 1, sizeof(calls.wait)};
    calls.submit.signals = calls.submit.waits;
    calls.submit.signals.pointer = (uintptr_t)&calls.signal;
}

START_TEST(is_refused)
{
    const struct rejection *rejection = &rejections[_i];

    prepare_calls();
    const struct calls valid = calls;

    memcpy(rejection->field, &rejection->value, rejection->field_size);
    assert_errno(try_ioctl(client->fd, rejection->request, rejection->args), rejection->error);
    /* No fence has been left in the syncobj. */
    ck_assert_int_eq(drmSyncobjWait(client->fd, &(uint32_t){valid.signal.handle}, 1, 0, 0, NULL),
                     -EINVAL);

    calls = valid;
    assert_errno(try_ioctl(client->fd, rejection->request, rejection->args), 0);
}
END_TEST

START_TEST(an_unknown_ioctl_is_refused)
{
    uint64_t args = 0;
    ck_assert_int_eq(drmCommandWriteRead(client->fd, DRM_COMMAND_END - DRM_COMMAND_BASE - 1, &args,
                                         sizeof(args)),
                     -EINVAL);
}
END_TEST

void add_rejection_tests(Suite *suite)
{
    /* A group for each, so that the report names it. */
    static char names[COUNT_OF(rejections)][64];

    for (int i = 0; i < COUNT_OF(rejections); i++) {
        snprintf(names[i], sizeof(names[i]), "%s = %#llx", rejections[i].field_name,
                 (unsigned long long)rejections[i].value);
        tcase_add_loop_test(add_group(suite, names[i]), is_refused, i, i + 1);
    }
    tcase_add_test(add_group(suite, "ioctls"), an_unknown_ioctl_is_refused);
}
