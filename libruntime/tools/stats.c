// SPDX-License-Identifier: MIT
/* The observer for `heddle run --stats`: see uapi/heddle_stats.h. It changes nothing that runs. */
#include "libruntime/tools/tool.h"
#include "uapi/heddle_packet_rules.h"
#include "uapi/heddle_stats.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <xxhash.h>

#define MAX_PROBES 64

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *folder;
static struct heddle_stats *stats;

static void forget_parent(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    stats = NULL;
}

static struct heddle_stats *map_file(void)
{
    static struct heddle_stats unseen;
    char path[PATH_MAX];
    void *memory = MAP_FAILED;

    snprintf(path, sizeof(path), "%s/XXXXXX" HEDDLE_STATS_SUFFIX, folder);

    int file = mkostemps(path, strlen(HEDDLE_STATS_SUFFIX), O_CLOEXEC);
    if (file >= 0)
        errno = posix_fallocate(file, 0, sizeof(*stats));
    if (file >= 0 && !errno)
        memory = mmap(NULL, sizeof(*stats), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        fprintf(stderr, "heddle: cannot keep this process's statistics in %s: %m\n", folder);
    if (file >= 0)
        close(file);
    return memory == MAP_FAILED ? &unseen : memory;
}

static void lock_stats(void)
{
    pthread_mutex_lock(&lock);
    if (!stats)
        stats = map_file();
}

static struct heddle_kernel_stats *find_kernel(const char *name)
{
    size_t length = strnlen(name, sizeof(stats->kernels->name) - 1);
    uint32_t hash = XXH32(name, length, 0);

    for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
        struct heddle_kernel_stats *kernel =
            &stats->kernels[1 + (hash + probe) % (HEDDLE_STATS_KERNELS - 1)];

        if (!kernel->name[0])
            memcpy(kernel->name, name, length);
        if (strncmp(kernel->name, name, sizeof(kernel->name) - 1) == 0)
            return kernel;
    }
    return stats->kernels;
}

/* The card sums its threads' times, which give each part's share of the time that passed. */
static void count_launch(const struct command *command, uint64_t ns)
{
    const struct heddle_effort *effort = &command->record->effort;
    struct heddle_kernel_stats *kernel = find_kernel(command->name);
    double scale =
        (double)ns /
        (double)larger(effort->interpreted_ns + effort->translated_ns + effort->waiting_ns, 1);

    kernel->launches++;
    kernel->from_disk += effort->from_disk;
    kernel->interpreted_ns[effort->reason % HEDDLE_REASON_COUNT] +=
        (uint64_t)(scale * (double)effort->interpreted_ns);
    kernel->translated_ns += (uint64_t)(scale * (double)effort->translated_ns);
    kernel->waiting_ns += (uint64_t)(scale * (double)effort->waiting_ns);
    kernel->translating_ns += effort->translating_ns;
}

static void count_copy(uint64_t copies, uint64_t bytes, uint64_t ns)
{
    lock_stats();
    stats->copies += copies;
    stats->copied_bytes += bytes;
    stats->copying_ns += ns;
    pthread_mutex_unlock(&lock);
}

static void count_command(const struct command *command)
{
    const union heddle_packet *packet = (const union heddle_packet *)command->packet;
    const __u64 *box = command->kind == COMMAND_FILL ? packet->fill.size : packet->copy.size;
    uint64_t ns = command->record->end_ns - command->record->start_ns;

    if (command->engine == ENGINE_NONE || command->record->status != HEDDLE_STATUS_OK)
        return;
    if (command->kind != COMMAND_LAUNCH) {
        count_copy(1, box[0] * box[1] * box[2], ns);
        return;
    }
    lock_stats();
    count_launch(command, ns);
    pthread_mutex_unlock(&lock);
}

static void count_host_copy(uint64_t bytes, uint64_t start_ns)
{
    count_copy(bytes != 0, bytes, monotonic_ns() - start_ns);
}

static bool ask_for_effort(struct command *command)
{
    if (command->kind == COMMAND_LAUNCH)
        command->packet->flags |= HEDDLE_PACKET_EFFORT;
    return false;
}

static struct compiler_result time_build(const struct compiler_request *request)
{
    uint64_t start = monotonic_ns();
    struct compiler_result result = compiler_run(request);

    lock_stats();
    stats->builds++;
    stats->building_ns += monotonic_ns() - start;
    pthread_mutex_unlock(&lock);
    return result;
}

void stats_install(void)
{
    const char *path = secure_getenv(HEDDLE_STATS_VARIABLE);

    folder = path && *path ? strdup(path) : NULL;
    if (!folder)
        return;
    pthread_atfork(NULL, NULL, forget_parent);
    observer = (struct observer){.compile = time_build,
                                 .host_copied = count_host_copy,
                                 .built = ask_for_effort,
                                 .ran = count_command};
}
