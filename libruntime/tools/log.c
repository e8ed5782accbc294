// SPDX-License-Identifier: MIT
#include "libruntime/tools/log.h"

#include "libruntime/commands/command.h"
#include "libruntime/programs/module.h"
#include "libruntime/support/numbers.h"
#include "uapi/heddle_packet_rules.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

/* A program may be killed, so nothing waits in the buffer for longer than until its next entry. */
#define FLUSH_INTERVAL_NS (NS_PER_SECOND / 10)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *file;
static bool has_failed;
static uint64_t flushed_ns;

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    if (file) {
        __fpurge(file);
        fclose(file);
    }
    file = NULL;
    after_fork();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

/* A process keeps its number through exec(), so the time is part of the name. */
static void open_log(void)
{
    char name[64];

    snprintf(name, sizeof(name), "%d-%lu" HEDDLE_LOG_SUFFIX, getpid(), monotonic_ns());
    file = fopen(tool_path(name).text, "wxe");
}

static void add(struct heddle_log_entry entry, const char *name, struct compiler_blob head,
                struct compiler_blob rest)
{
    entry.name_size = strlen(name) + 1;
    entry.body_size = head.size + rest.size;

    pthread_mutex_lock(&lock);
    if (!file && !has_failed)
        open_log();
    if (file) {
        const struct compiler_blob parts[] = {
            {&entry, sizeof(entry)}, {name, entry.name_size}, head, rest};

        for (unsigned i = 0; i < COUNT_OF(parts) && parts[i].size; i++)
            fwrite(parts[i].data, parts[i].size, 1, file);
        if (head.size || monotonic_ns() - flushed_ns > FLUSH_INTERVAL_NS) {
            fflush(file);
            flushed_ns = monotonic_ns();
        }
    }
    if ((!file || ferror(file)) && !has_failed) {
        fprintf(stderr, "heddle: cannot write the profile in %s: %m\n", tool_path("").text);
        has_failed = true;
    }
    pthread_mutex_unlock(&lock);
}

static void add_bare(struct heddle_log_entry entry, const char *name)
{
    add(entry, name, (struct compiler_blob){0}, (struct compiler_blob){0});
}

struct heddle_moment log_now(void)
{
    return (struct heddle_moment){monotonic_ns(), gettid()};
}

void log_span(enum heddle_log_kind kind, const char *name, struct heddle_moment start)
{
    add_bare((struct heddle_log_entry){.kind = kind, .start = start, .end_ns = monotonic_ns()},
             name);
}

static const char *name_of_transfer(cl_command_type type)
{
    switch (type) {
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT:
    case CL_COMMAND_READ_IMAGE:
        return "read";
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT:
    case CL_COMMAND_WRITE_IMAGE:
        return "write";
    case CL_COMMAND_MAP_BUFFER:
    case CL_COMMAND_MAP_IMAGE:
    case CL_COMMAND_SVM_MAP:
        return "map";
    case CL_COMMAND_UNMAP_MEM_OBJECT:
    case CL_COMMAND_SVM_UNMAP:
        return "unmap";
    case CL_COMMAND_FILL_BUFFER:
    case CL_COMMAND_FILL_IMAGE:
    case CL_COMMAND_SVM_MEMFILL:
        return "fill";
    default:
        return "copy";
    }
}

void log_work(const struct command *command)
{
    const union heddle_packet *packet = (const union heddle_packet *)command->packet;
    const struct heddle_record *record = command->record;
    const __u64 *box =
        packet->header.opcode == HEDDLE_PACKET_FILL ? packet->fill.size : packet->copy.size;
    /* The card's clock is known only roughly. */
    uint64_t start =
        larger(client_host_time(&command->port->client, record->start_ns), command->submitted.ns);

    if (command->engine == ENGINE_NONE || !record->end_ns)
        return;
    add_bare(
        (struct heddle_log_entry){
            .kind = command->kernel_name                ? HEDDLE_LOG_KERNEL
                    : command->engine == ENGINE_COPY_IN ? HEDDLE_LOG_COPY_IN
                                                        : HEDDLE_LOG_COPY_OUT,
            .card = command->port->client.card->number,
            .start.ns = start,
            .end_ns = start + (record->end_ns - record->start_ns),
            .bytes = command->kernel_name ? 0 : box[0] * box[1] * box[2],
            .modelled_ns = record->cost_ns,
            .enqueued = command->enqueued,
            .submitted = command->submitted,
        },
        command->kernel_name ?: name_of_transfer(command->event.type));
}

void log_profile(const struct command *launch, const struct heddle_inspection *inspection,
                 uint32_t row_count)
{
    struct heddle_log_profile head = {
        .program = inspection->program,
        .card = launch->port->client.card->info.timing,
        .packet = *(const struct heddle_packet_launch *)launch->packet,
        .profile = inspection->profile,
    };

    add((struct heddle_log_entry){.kind = HEDDLE_LOG_PROFILE}, launch->kernel_name,
        (struct compiler_blob){&head, sizeof(head)},
        (struct compiler_blob){inspection + 1, row_count * sizeof(struct heddle_profile_row)});
}
