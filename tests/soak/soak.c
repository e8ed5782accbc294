// SPDX-License-Identifier: MIT
/*
 * soak SECONDS SEED: keeps 16 clients at work while it kills them, injects faults, and resets and
 * unplugs the card, whose VRAM they oversubscribe. It runs as root in the guest. A client may be
 * told of an error, but never get a wrong result, crash or hang. After each fifth of the time all
 * clients end, and memory is compared.
 */
#include "tests/soak/client.h"

#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CLIENTS      16
#define LAPS         5
#define HANG_SECONDS 300
#define CALM_ROUNDS  3
/* KASAN's quarantine alone comes and goes by a 32nd of the guest's memory. */
#define ALLOWED_GROWTH_KIB (40 << 10)

#define INJECT "\"$HEDDLE_STAGE/bin/heddle\" inject "
#define CARD   "/sys/bus/pci/drivers/heddle/0000:*"

static const char *const disturbances[] = {
    INJECT "lost-interrupt",
    INJECT "spurious-interrupt",
    INJECT "dma-error",
    INJECT "engine-hang",
    INJECT "firmware-crash",
    INJECT "firmware-hang",
    INJECT "card-hang",
    INJECT "aer-correctable",
    INJECT "aer-nonfatal",
    INJECT "aer-fatal",
    "echo 1 | tee " CARD "/reset >/dev/null",
    INJECT "unplug && " INJECT "plug",
    INJECT "surprise-removal && " INJECT "plug",
};

static struct worker {
    pid_t pid;
    time_t last_seen;
    unsigned long rounds_seen;
    atomic_ulong rounds;
} *workers;

static unsigned seed;
static unsigned long kills, faults, refusals;

__attribute__((format(printf, 1, 2))) static _Noreturn void fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

static void shell(const char *command)
{
    if (system(command) != 0)
        fail("this failed: %s", command);
}

static long number_from(const char *command)
{
    FILE *output = popen(command, "r");
    char text[32];

    if (!output || !fgets(text, sizeof(text), output) || pclose(output) != 0)
        fail("this failed: %s", command);
    return strtol(text, NULL, 10);
}

static void start(struct worker *worker, unsigned rounds)
{
    unsigned client_seed = rand_r(&seed);
    pid_t pid = fork();

    if (pid == 0)
        client_run(client_seed, rounds, &worker->rounds);
    if (pid < 0)
        fail("cannot fork: %m");
    worker->pid = pid;
    worker->last_seen = time(NULL);
}

/* Returns whether the client is still there. */
static bool tend(struct worker *worker)
{
    int status;

    if (worker->pid && waitpid(worker->pid, &status, WNOHANG) == worker->pid) {
        worker->pid = 0;
        if (status == W_EXITCODE(CLIENT_REFUSED, 0))
            refusals++;
        else if (status == W_EXITCODE(CLIENT_DECEIVED, 0))
            fail("a client got a wrong result");
        else if (status != W_EXITCODE(CLIENT_DONE, 0) && status != W_EXITCODE(0, SIGKILL))
            fail("a client crashed, with wait status %#x", status);
    }
    if (worker->rounds != worker->rounds_seen) {
        worker->rounds_seen = worker->rounds;
        worker->last_seen = time(NULL);
    }
    if (worker->pid && time(NULL) - worker->last_seen > HANG_SECONDS)
        fail("a client hangs");
    return worker->pid;
}

static void await_all(void)
{
    for (int i = 0; i < CLIENTS; i++) {
        while (tend(&workers[i]))
            usleep(50000);
    }
}

static void disturb(void)
{
    const struct worker *victim = &workers[rand_r(&seed) % CLIENTS];
    unsigned choice = rand_r(&seed) % 100;

    if (choice < 20) {
        kill(victim->pid, SIGKILL);
        kills++;
    } else if (choice < 30) {
        shell(disturbances[rand_r(&seed) % (sizeof(disturbances) / sizeof(disturbances[0]))]);
        faults++;
    }
}

static void storm(time_t end)
{
    while (time(NULL) < end) {
        for (int i = 0; i < CLIENTS; i++) {
            if (!tend(&workers[i]))
                start(&workers[i], 1 + rand_r(&seed) % 100);
        }
        disturb();
        usleep(200000);
    }
    for (int i = 0; i < CLIENTS; i++) {
        if (workers[i].pid)
            kill(workers[i].pid, SIGKILL);
    }
    await_all();
}

static bool client_succeeds_alone(void)
{
    unsigned long before = refusals;

    start(&workers[0], CALM_ROUNDS);
    await_all();
    return refusals == before;
}

/* Faults that are still waiting for their occasion may each cost one more client. */
static void check_that_the_card_works(void)
{
    for (int attempt = 0; !client_succeeds_alone(); attempt++) {
        if (attempt == 4)
            fail("the card no longer works");
    }
    if (number_from("awk '/^vram-size/ { n = $2 } /^vram-free/ { print n - $2 }' "
                    "/sys/kernel/debug/accel/*:*/usage") != 0)
        fail("VRAM has leaked");
}

/* Since the card was last plugged in. */
static long evictions(void)
{
    return number_from(
        "awk '/^heddle-evictions/ { print $2; exit }' /sys/kernel/debug/accel/*:*/usage");
}

static long memory_in_use_kib(void)
{
    return number_from("echo 3 >/proc/sys/vm/drop_caches; awk '/^MemTotal/ { n = $2 } "
                       "/^MemAvailable/ { print n - $2 }' /proc/meminfo");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("usage: soak SECONDS SEED");
    long seconds = strtol(argv[1], NULL, 10), first_kib = 0, evictions_seen = 0;
    seed = strtoul(argv[2], NULL, 10);
    workers = mmap(NULL, CLIENTS * sizeof(*workers), PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (workers == MAP_FAILED)
        fail("cannot map memory: %m");

    shell("cd /sys/module/heddle/parameters && echo 2000 | tee progress_timeout_ms "
          "request_timeout_ms >/dev/null");
    /* This also puts the program into the cache. */
    if (!client_succeeds_alone())
        fail("the card does not work");

    for (int lap = 0; lap < LAPS; lap++) {
        unsigned long rounds = 0;

        storm(time(NULL) + seconds / LAPS);
        check_that_the_card_works();
        long kib = memory_in_use_kib(), evicted = evictions();
        for (int i = 0; i < CLIENTS; i++)
            rounds += workers[i].rounds;
        printf("%lu checked rounds, %lu kills, %lu faults, %lu clients told of an error, %ld "
               "evictions on this card; the guest "
               "uses %ld MiB\n",
               rounds, kills, faults, refusals, evicted, kib >> 10);
        fflush(stdout);
        evictions_seen += evicted;
        first_kib = first_kib ?: kib;
        if (kib - first_kib > ALLOWED_GROWTH_KIB)
            fail("the guest's memory use grows");
    }
    if (!evictions_seen)
        fail("VRAM was never short");
    return EXIT_SUCCESS;
}
