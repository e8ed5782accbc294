// SPDX-License-Identifier: MIT
/*
 * ioctls_fuzzer SECONDS SEED: threads make random, nearly valid calls on files that they share.
 * The debug kernel's checks find the bugs. Here it fails only if some call never succeeded, which
 * would make the run worthless, or if VRAM has leaked.
 */
#include "uapi/heddle_accel.h"
#include "uapi/heddle_mmu.h"
#include "uapi/heddle_packets.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define THREADS 3
/* The last is the second card's, so that buffers also cross between cards. */
#define FILES      3
#define NAMES      6
#define PAGE       4096
#define ARENA_SIZE (64 * PAGE)
#define ARENA      HEDDLE_VA_DEVICE_START
/* Of the process, this is all that jobs can reach but by chance. */
#define PLAYGROUND_SIZE (4 << 20)

static int files[FILES];
static uint8_t *playground;
static time_t deadline;
static _Thread_local unsigned short random_state[3];
/* Packets, and a kernel that never ends. It is bound at ARENA in each file. */
static _Alignas(PAGE) uint8_t arena[ARENA_SIZE];

static uint32_t below(uint32_t limit)
{
    return nrand48(random_state) % limit;
}

static uint32_t some_name(void)
{
    return 1 + below(NAMES);
}

static uint64_t some_size(void)
{
    return below(8) ? PAGE * (1 + below(4)) : (2 << 20) + PAGE * below(2);
}

static uint64_t some_address(void)
{
    if (!below(4))
        return (uintptr_t)playground + PAGE * (uint64_t)below(8);
    return ARENA + (2 << 20) * (uint64_t)(1 + below(3)) + PAGE * below(4);
}

/* Now and then, one word becomes anything at all. */
static void damage(void *structure, size_t size)
{
    static const uint32_t edges[] = {0, 1, 4095, 4096, 1025, INT32_MAX, UINT32_MAX, 0xfffff000};

    if (size && !below(6))
        ((uint32_t *)structure)[below(size / 4)] =
            below(2) ? edges[below(8)] : (uint32_t)jrand48(random_state);
}

static bool call(int fd, unsigned long request, void *arguments)
{
    damage(arguments, _IOC_SIZE(request));
    return ioctl(fd, request, arguments) == 0;
}

static bool query(int fd)
{
    return call(fd, DRM_IOCTL_HEDDLE_GET_INFO, &(struct drm_heddle_get_info){0}) &&
           call(fd, DRM_IOCTL_HEDDLE_GET_TIME, &(struct drm_heddle_get_time){0}) &&
           call(fd, DRM_IOCTL_HEDDLE_QUERY, &(struct drm_heddle_query){0});
}

static bool create_buffer(int fd)
{
    static const uint32_t kinds[] = {0,
                                     0,
                                     DRM_HEDDLE_BO_HOST,
                                     DRM_HEDDLE_BO_PRIVATE,
                                     DRM_HEDDLE_BO_PRIVATE | DRM_HEDDLE_BO_HOST,
                                     DRM_HEDDLE_BO_PRIVATE | DRM_HEDDLE_BO_MANAGED};
    /* A few of the large ones are more than VRAM holds. */
    struct drm_heddle_bo_create create = {.size = below(2) ? some_size() : 7 << 20,
                                          .flags = kinds[below(6)]};

    damage(&create, sizeof(create));
    /* Using up the guest's memory would find only the OOM killer. */
    if (create.size < UINT32_MAX)
        create.size %= 8 << 20;
    if (ioctl(fd, DRM_IOCTL_HEDDLE_BO_CREATE, &create) < 0)
        return false;
    if (create.handle > NAMES)
        ioctl(fd, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){.handle = create.handle});
    return true;
}

/* The pages are new each time: a job may write them, and DMA debugging counts only seven pins. */
static bool pin_pages(int fd)
{
    size_t size = some_size();
    void *pages = mmap(NULL, size, below(4) ? PROT_READ | PROT_WRITE : PROT_READ,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct drm_heddle_bo_userptr pin = {
        .address = (uintptr_t)pages, .size = size, .flags = below(2)};

    if (pin.flags == DRM_HEDDLE_USERPTR_READ_ONLY)
        damage(&pin, offsetof(struct drm_heddle_bo_userptr, flags));
    bool pinned = ioctl(fd, DRM_IOCTL_HEDDLE_BO_USERPTR, &pin) == 0;
    munmap(pages, size);
    return pinned;
}

static bool close_buffer(int fd)
{
    return call(fd, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){.handle = some_name()});
}

static bool map_buffer(int fd)
{
    struct drm_heddle_bo_mmap_offset map = {.handle = some_name()};
    size_t size = some_size();

    if (!call(fd, DRM_IOCTL_HEDDLE_BO_MMAP_OFFSET, &map))
        return false;
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)map.offset);
    if (memory == MAP_FAILED)
        return false;
    memory[below(size)]++;
    return munmap(memory, size) == 0;
}

static bool bind_buffers(int fd)
{
    struct drm_heddle_bind_op ops[3];
    struct drm_heddle_vm_bind bind = {.ops = {(uintptr_t)ops, 1 + below(3), sizeof(ops[0])}};

    for (int i = 0; i < 3; i++) {
        ops[i] = (struct drm_heddle_bind_op){
            .op = below(2), .address = some_address(), .size = some_size()};
        if (ops[i].op == DRM_HEDDLE_BIND_MAP) {
            ops[i].flags = below(4);
            ops[i].handle = some_name();
            ops[i].offset = below(4) ? 0 : PAGE;
        }
    }
    damage(ops, sizeof(ops));
    return call(fd, DRM_IOCTL_HEDDLE_VM_BIND, &bind);
}

static bool create_queue(int fd)
{
    return call(fd, DRM_IOCTL_HEDDLE_QUEUE_CREATE,
                &(struct drm_heddle_queue_create){.priority = below(3), .flags = below(4)});
}

static bool destroy_queue(int fd)
{
    return call(fd, DRM_IOCTL_HEDDLE_QUEUE_DESTROY,
                &(struct drm_heddle_queue_destroy){.queue = some_name()});
}

static uint32_t write_packet(void *place)
{
    struct heddle_packet_copy *copy = place;
    struct heddle_packet_launch *launch = place;

    if (below(32)) {
        *copy = (struct heddle_packet_copy){
            .header = {.opcode = HEDDLE_PACKET_COPY, .size = sizeof(*copy)},
            .dst.address = some_address(),
            .src.address = some_address(),
            .size = {some_size(), 1, 1}};
        damage(copy, sizeof(*copy));
        /* The card can write the process's memory, and with it the fuzzer. */
        if ((int64_t)copy->dst.address > 0 &&
            (copy->dst.address - (uintptr_t)playground >= 8 * PAGE || copy->size[0] > (3 << 20) ||
             copy->size[1] != 1 || copy->size[2] != 1))
            copy->dst.address = 0;
        copy->header.record = 0;
        return sizeof(*copy);
    }
    *launch = (struct heddle_packet_launch){
        .header = {.opcode = HEDDLE_PACKET_LAUNCH, .size = sizeof(*launch)},
        .code = ARENA,
        .code_size = 4,
        .global_size = {1, 1, 1},
        .group_size = {1, 1, 1},
        .dimensions = 1};
    return sizeof(*launch);
}

static bool submit(int fd)
{
    size_t offset = 256 * (1 + below(ARENA_SIZE / 256 - 1));
    struct drm_heddle_sync syncs[4];
    struct drm_heddle_submit job = {
        .queue = some_name(),
        .size = write_packet(arena + offset),
        .commands = ARENA + offset,
        .waits = {(uintptr_t)syncs, below(3), sizeof(syncs[0])},
        .signals = {(uintptr_t)(syncs + 2), below(3), sizeof(syncs[0])},
    };

    for (int i = 0; i < 4; i++)
        syncs[i] =
            (struct drm_heddle_sync){.handle = some_name(), .point = below(4) ? 0 : below(4)};
    damage(syncs, sizeof(syncs));
    return call(fd, DRM_IOCTL_HEDDLE_SUBMIT, &job);
}

static bool exec(int fd)
{
    size_t offset = 256 * (1 + below(ARENA_SIZE / 256 - 1));
    uint32_t waits[2] = {some_name(), some_name()};
    struct drm_heddle_use uses[2] = {{some_name(), !below(4)}, {some_name(), !below(4)}};
    struct drm_heddle_exec job = {
        .queue = some_name(),
        .size = write_packet(arena + offset),
        .commands = ARENA + offset,
        .waits = {(uintptr_t)waits, below(4) ? 0 : 1 + below(2), sizeof(waits[0])},
        .uses = {(uintptr_t)uses, below(3), sizeof(uses[0])},
        .event = some_name(),
    };

    damage(uses, sizeof(uses));
    return call(fd, DRM_IOCTL_HEDDLE_EXEC, &job);
}

/* A kernel may never end, so the deadline is always a near one. */
static bool wait_for_event(int fd)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    struct drm_heddle_event_wait wait = {.event = some_name(),
                                         .deadline_ns = now.tv_sec * INT64_C(1000000000) +
                                                        now.tv_nsec + 1000000};
    damage(&wait, offsetof(struct drm_heddle_event_wait, deadline_ns));
    return ioctl(fd, DRM_IOCTL_HEDDLE_EVENT_WAIT, &wait) == 0;
}

/* Each of these calls the driver's MMU notifier. */
static bool change_playground(int fd)
{
    uint8_t *start = playground + PAGE * (size_t)below(8);
    size_t size = some_size();

    (void)fd;
    if (below(2))
        return madvise(start, size, MADV_DONTNEED) == 0;
    return mprotect(start, size, below(4) ? PROT_READ | PROT_WRITE : PROT_READ) == 0;
}

static bool use_syncobj(int fd)
{
    uint32_t handle = some_name();

    if (below(2))
        return call(fd, DRM_IOCTL_SYNCOBJ_CREATE,
                    &(struct drm_syncobj_create){.flags = DRM_SYNCOBJ_CREATE_SIGNALED});
    return call(fd, DRM_IOCTL_SYNCOBJ_DESTROY, &(struct drm_syncobj_destroy){.handle = handle});
}

static bool pass_fence(int fd)
{
    struct drm_syncobj_handle fence = {.handle = some_name(),
                                       .flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE};

    if (ioctl(fd, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &fence) < 0)
        return false;
    fence.handle = some_name();
    fence.flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE;
    bool passed = ioctl(files[below(FILES)], DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &fence) == 0;
    close(fence.fd);
    return passed;
}

static bool pass_buffer(int fd)
{
    struct drm_prime_handle prime = {.handle = some_name(), .flags = DRM_RDWR};

    if (ioctl(fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime) < 0)
        return false;
    bool passed = ioctl(files[below(FILES)], DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime) == 0;
    close(prime.fd);
    return passed;
}

static int open_card(int card)
{
    return open(card ? "/dev/accel/accel1" : "/dev/accel/accel0", O_RDWR);
}

static int open_file(int card)
{
    struct drm_heddle_bo_userptr pin = {
        .address = (uintptr_t)arena, .size = ARENA_SIZE, .flags = DRM_HEDDLE_USERPTR_READ_ONLY};
    struct drm_heddle_bind_op op = {
        .flags = DRM_HEDDLE_BIND_EXEC, .handle = 1, .address = ARENA, .size = ARENA_SIZE};
    int fd = open_card(card);

    ioctl(fd, DRM_IOCTL_HEDDLE_BO_USERPTR, &pin);
    ioctl(fd, DRM_IOCTL_HEDDLE_VM_BIND,
          &(struct drm_heddle_vm_bind){.ops = {(uintptr_t)&op, 1, sizeof(op)}});
    return fd;
}

/* The old file closes under the other threads' calls. */
static bool replace_file(int fd)
{
    if (below(16))
        return false;
    int fresh = open_file(fd == files[FILES - 1]);
    return fresh >= 0 && dup2(fresh, fd) >= 0 && close(fresh) == 0;
}

#define ACTION(function) {#function, function, 0}

static struct action {
    const char *name;
    bool (*make)(int fd);
    atomic_ulong successes;
} actions[] = {
    ACTION(query),        ACTION(create_buffer),  ACTION(pin_pages),
    ACTION(close_buffer), ACTION(map_buffer),     ACTION(bind_buffers),
    ACTION(bind_buffers), ACTION(create_queue),   ACTION(destroy_queue),
    ACTION(submit),       ACTION(submit),         ACTION(submit),
    ACTION(use_syncobj),  ACTION(pass_fence),     ACTION(pass_buffer),
    ACTION(replace_file), ACTION(exec),           ACTION(exec),
    ACTION(exec),         ACTION(wait_for_event), ACTION(change_playground),
};

#define ACTION_COUNT (sizeof(actions) / sizeof(actions[0]))

static atomic_ulong attempts;

static void *fuzz(void *seed)
{
    random_state[1] = (uintptr_t)seed;
    random_state[2] = (uintptr_t)seed >> 16;
    /* On a slow machine, a short run goes on until it has tried enough. */
    while (attempts++ < 5000 || time(NULL) < deadline) {
        struct action *action = &actions[below(ACTION_COUNT)];
        action->successes += action->make(files[below(FILES)]);
    }
    return NULL;
}

static bool vram_is_free(int card)
{
    struct drm_heddle_get_info info = {0};
    int fd = open_card(card);

    /* All but this file's own root table. TTM frees a buffer later if it finds it locked. */
    for (int tries = 0; tries < 100 && ioctl(fd, DRM_IOCTL_HEDDLE_GET_INFO, &info) == 0; tries++) {
        if (info.vram_free == info.vram_size - PAGE)
            return true;
        usleep(100000);
    }
    return false;
}

int main(int argc, char **argv)
{
    const uint32_t jump_to_itself = 0x6f;
    pthread_t threads[THREADS];
    bool passed = true;

    if (argc != 3) {
        fputs("usage: ioctls_fuzzer SECONDS SEED\n", stderr);
        return EXIT_FAILURE;
    }
    deadline = time(NULL) + strtol(argv[1], NULL, 10);
    uintptr_t seed = strtoul(argv[2], NULL, 10) ?: arc4random_uniform(1 << 24);
    playground =
        mmap(NULL, PLAYGROUND_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(uint32_t *)arena = jump_to_itself;

    for (int i = 0; i < FILES; i++)
        files[i] = open_file(i == FILES - 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, fuzz, (void *)(seed * THREADS + i));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < FILES; i++)
        close(files[i]);

    for (size_t i = 0; i < ACTION_COUNT; i++) {
        printf("%s succeeded %lu times\n", actions[i].name, actions[i].successes);
        passed &= actions[i].successes > 0;
    }
    if (!vram_is_free(0) || !vram_is_free(1)) {
        puts("VRAM has leaked");
        passed = false;
    }
    printf("Done %lu runs with seed %lu\n", attempts, seed);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
