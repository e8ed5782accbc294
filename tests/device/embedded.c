// SPDX-License-Identifier: MIT
#include "tests/device/embedded.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define GUARD_SIZE (4 * MIB)
#define MAX_EVENTS 64

uint8_t *guest_ram, *vram;
atomic_bool dma_by_page, dma_held, dma_waiting;

static struct heddle_model *model;
static atomic_bool dma_forbidden, interrupts[HEDDLE_IRQ_COUNT];
static atomic_uint events[MAX_EVENTS];
static atomic_int windows, live_threads;
static atomic_uint thread_count;
static _Atomic clockid_t thread_clocks[2 * HEDDLE_MAX_THREADS];

/* Those that have not been expected yet. The first few are enough for any test. */
static pthread_mutex_t complaint_lock = PTHREAD_MUTEX_INITIALIZER;
static char complaints[8][HEDDLE_MAX_COMPLAINT];
static atomic_uint complaint_count;

static void wait_while_held(void)
{
    while (dma_held) {
        dma_waiting = true;
        usleep(100);
    }
}

static void *dma_map(void *opaque, uint64_t address, uint64_t *size, bool write)
{
    (void)opaque, (void)write;
    if (dma_forbidden)
        abort();
    wait_while_held();
    if (address >= GUEST_RAM_SIZE)
        return NULL;

    uint64_t room =
        dma_by_page ? HEDDLE_PAGE_SIZE - address % HEDDLE_PAGE_SIZE : GUEST_RAM_SIZE - address;
    if (*size > room)
        *size = room;
    windows++;
    return guest_ram + address;
}

static void dma_unmap(void *opaque, void *memory, uint64_t size, bool write)
{
    (void)opaque, (void)memory, (void)size, (void)write;
    windows--;
}

static void interrupt(void *opaque, unsigned vector)
{
    (void)opaque;
    interrupts[vector] = true;
}

/* Each reading is one later than the last, so timestamps give the exact order of events. */
static uint64_t clock_ns(void *opaque)
{
    static _Atomic uint64_t now;

    (void)opaque;
    return atomic_fetch_add_explicit(&now, 1, memory_order_relaxed) + 1;
}

static void discard_vram(void *opaque, uint64_t offset, uint64_t size)
{
    (void)opaque;
    wait_while_held();
    madvise(vram + offset, size, MADV_DONTNEED);
}

static void thread_start(void *opaque)
{
    clockid_t clock;

    (void)opaque;
    pthread_getcpuclockid(pthread_self(), &clock);
    thread_clocks[thread_count++] = clock;
    live_threads++;
}

static void thread_exit(void *opaque)
{
    (void)opaque;
    live_threads--;
}

static void trace(void *opaque, unsigned event, uint64_t a, uint64_t b, uint64_t c)
{
    (void)opaque, (void)a, (void)b, (void)c;
    atomic_fetch_add_explicit(&events[event], 1, memory_order_relaxed);
}

static void complain(void *opaque, const char *sentence)
{
    (void)opaque;
    pthread_mutex_lock(&complaint_lock);
    if (complaint_count < COUNT_OF(complaints)) {
        snprintf(complaints[complaint_count], sizeof(complaints[0]), "%s", sentence);
        complaint_count++;
    }
    pthread_mutex_unlock(&complaint_lock);
}

/* An access that strays off either end kills the test. */
static uint8_t *map_between_guards(uint64_t size)
{
    uint8_t *area = mmap(NULL, size + 2 * GUARD_SIZE, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    ck_assert_ptr_ne(area, MAP_FAILED);
    ck_assert_int_eq(mprotect(area + GUARD_SIZE, size, PROT_READ | PROT_WRITE), 0);
    return area + GUARD_SIZE;
}

const char *card_try_create(struct heddle_model_config config)
{
    static const struct heddle_model_host host = {
        .dma_map = dma_map,
        .dma_unmap = dma_unmap,
        .interrupt = interrupt,
        .clock_ns = clock_ns,
        .discard_vram = discard_vram,
        .thread_start = thread_start,
        .thread_exit = thread_exit,
        .trace = trace,
        .complain = complain,
    };
    static char error[256];

    guest_ram = map_between_guards(GUEST_RAM_SIZE);
    vram = map_between_guards(VRAM_SIZE);
    if (!config.vram)
        config.vram = vram;
    model = heddle_model_api.create(&config, &host, error, sizeof(error));
    return model ? NULL : error;
}

void card_create(unsigned threads)
{
    const char *error = card_try_create((struct heddle_model_config){
        .compute_units = COMPUTE_UNITS, .threads = threads, .vram_size = VRAM_SIZE});

    ck_assert_msg(!error, "%s", error);
}

void card_destroy(void)
{
    heddle_model_api.destroy(model);
    ck_assert_int_eq(windows, 0);
    ck_assert_int_eq(live_threads, 0);
}

void card_reset(void)
{
    heddle_model_api.reset(model);
}

void card_inject(unsigned fault)
{
    heddle_model_api.inject(model, fault);
}

uint64_t reg_read(uint32_t reg)
{
    return heddle_model_api.read(model, reg);
}

void reg_write(uint32_t reg, uint64_t value)
{
    heddle_model_api.write(model, reg, value);
}

uint64_t vram_read(uint64_t offset)
{
    return READ_ONCE(*(uint64_t *)(vram + offset));
}

void vram_write(uint64_t offset, uint64_t value)
{
    WRITE_ONCE(*(uint64_t *)(vram + offset), value);
}

bool take_interrupt(unsigned vector)
{
    return atomic_exchange(&interrupts[vector], false);
}

void expect_complaint(const char *text)
{
    while (!complaint_count)
        wait_for(text);
    pthread_mutex_lock(&complaint_lock);
    ck_assert_msg(strstr(complaints[0], text), "the card said: %s", complaints[0]);
    memmove(complaints[0], complaints[1], --complaint_count * sizeof(complaints[0]));
    pthread_mutex_unlock(&complaint_lock);
}

void expect_no_complaint(void)
{
    ck_assert_msg(!complaint_count, "the card said: %s", complaints[0]);
}

void forbid_memory(bool forbidden)
{
    dma_forbidden = forbidden;
    ck_assert(!forbidden || !windows);
    ck_assert_int_eq(mprotect(vram, VRAM_SIZE, forbidden ? PROT_NONE : PROT_READ | PROT_WRITE), 0);
}

unsigned traced(enum heddle_trace_event event)
{
    return events[event];
}

int open_dma_windows(void)
{
    return windows;
}

uint64_t card_cpu_ns(void)
{
    uint64_t total = 0;

    for (unsigned i = 0; i < thread_count; i++) {
        struct timespec used;

        ck_assert_int_eq(clock_gettime(thread_clocks[i], &used), 0);
        total += used.tv_sec * UINT64_C(1000000000) + used.tv_nsec;
    }
    return total;
}
