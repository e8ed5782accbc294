// SPDX-License-Identifier: MIT
/* The profiler's log of this process: its calls, the engines' work, and each launch's profile. */
#include "libruntime/tools/tool.h"
#include "uapi/heddle_packet_rules.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

#define INSTRUCTION_SIZE 4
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

static void add(struct heddle_log_entry entry, const char *name, struct compiler_blob head,
                struct compiler_blob rest)
{
    entry.name_size = strlen(name) + 1;
    entry.body_size = head.size + rest.size;

    pthread_mutex_lock(&lock);
    if (!file && !has_failed) {
        /* A process keeps its number through exec(), so the time is part of the name. */
        char log_name[64];
        snprintf(log_name, sizeof(log_name), "%d-%lu" HEDDLE_LOG_SUFFIX, getpid(), monotonic_ns());
        file = fopen(tool_path(log_name).text, "wxe");
    }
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

static void log_call(const char *name, struct heddle_moment start)
{
    add_bare((struct heddle_log_entry){HEDDLE_LOG_CALL, .start = start, .end_ns = monotonic_ns()},
             name);
}

static void log_submission(struct heddle_moment start)
{
    add_bare(
        (struct heddle_log_entry){HEDDLE_LOG_SUBMISSION, .start = start, .end_ns = monotonic_ns()},
        "submit");
}

static bool note_call(struct command *command)
{
    ((struct note *)command->observer_note)->enqueued = moment_now();
    return command->kind == COMMAND_LAUNCH;
}

static int start_profile(struct command *command)
{
    uint32_t instructions =
        ((struct launch *)command)->module->binary->code_size / INSTRUCTION_SIZE;

    return inspection_open(command, HEDDLE_TOOL_PROFILER, instructions,
                           sizeof(struct heddle_profile_row));
}

static void note_submission(struct command *command, struct heddle_moment when)
{
    ((struct note *)command->observer_note)->submitted = when;
}

static void log_work(const struct command *command)
{
    const union heddle_packet *packet = (const union heddle_packet *)command->packet;
    const struct heddle_record *record = command->record;
    const struct note *note = command->observer_note;
    const __u64 *box = command->kind == COMMAND_FILL ? packet->fill.size : packet->copy.size;
    bool is_kernel = command->kind == COMMAND_LAUNCH;
    /* The card's clock is known only roughly. */
    uint64_t start =
        larger(client_host_time(command->client, record->start_ns), note->submitted.ns);

    if (command->engine == ENGINE_NONE || !record->end_ns)
        return;
    add_bare(
        (struct heddle_log_entry){
            .kind = is_kernel                           ? HEDDLE_LOG_KERNEL
                    : command->engine == ENGINE_COPY_IN ? HEDDLE_LOG_COPY_IN
                                                        : HEDDLE_LOG_COPY_OUT,
            .card = command->client->card->number,
            .start.ns = start,
            .end_ns = start + (record->end_ns - record->start_ns),
            .bytes = is_kernel ? 0 : box[0] * box[1] * box[2],
            .modelled_ns = record->cost_ns,
            .enqueued = note->enqueued,
            .submitted = note->submitted,
        },
        command->name);
}

static void log_profile(struct command *launch)
{
    const struct heddle_inspection *inspection = ((struct note *)launch->observer_note)->inspection;

    if (launch->failure)
        return;
    struct heddle_log_profile head = {
        .program = inspection->program,
        .card = launch->client->card->preset,
        .packet = *(const struct heddle_packet_launch *)launch->packet,
        .profile = inspection->profile,
    };
    add((struct heddle_log_entry){.kind = HEDDLE_LOG_PROFILE}, launch->name,
        (struct compiler_blob){&head, sizeof(head)},
        (struct compiler_blob){inspection + 1,
                               inspection_row_count(launch) * sizeof(struct heddle_profile_row)});
}

void profiler_install(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    observer.api_called = log_call;
    observer.driver_called = log_submission;
    observer.built = note_call;
    observer.starting = start_profile;
    observer.submitted = note_submission;
    observer.ran = log_work;
    observer.ended = log_profile;
}
