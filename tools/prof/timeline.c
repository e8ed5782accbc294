// SPDX-License-Identifier: MIT
/* The Chrome trace format. Arrows lead from a call through its submission to the engine's work. */
#include "tools/prof/verdict.h"
#include "tools/prof/views.h"

#include <json.h>
#include <stdlib.h>

/* Linux gives no thread such a number. */
#define FIRST_TRACK (1U << 23)

/* Spans on a track may not overlap, and an engine shares its time, so it may need several. */
struct track {
    int process;
    uint32_t card;
    uint32_t kind;
    uint64_t free_at;
};

struct timeline {
    FILE *file;
    uint64_t origin;
    struct track *tracks;
    size_t track_count;
};

static const char *const categories[HEDDLE_LOG_PROFILE] = {"api", "driver", "kernel", "transfer",
                                                           "transfer"};
static const char *const engines[HEDDLE_LOG_PROFILE] = {[HEDDLE_LOG_KERNEL] = "compute",
                                                        [HEDDLE_LOG_COPY_IN] = "copy in",
                                                        [HEDDLE_LOG_COPY_OUT] = "copy out"};

static uint64_t choose_track(struct timeline *timeline, const struct span *span)
{
    const struct heddle_log_entry *entry = &span->entry;
    size_t index = 0;

    for (; index < timeline->track_count; index++) {
        const struct track *track = &timeline->tracks[index];

        if (track->process == span->process && track->card == entry->card &&
            track->kind == entry->kind && track->free_at <= entry->start.ns)
            break;
    }
    if (index == timeline->track_count) {
        timeline->tracks = grow(timeline->tracks, ++timeline->track_count, sizeof(struct track));
        fprintf(timeline->file,
                "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%zu,"
                "\"args\":{\"name\":\"card %u %s\"}},\n",
                span->process, FIRST_TRACK + index, entry->card, engines[entry->kind]);
    }
    timeline->tracks[index] =
        (struct track){span->process, entry->card, entry->kind, entry->end_ns};
    return FIRST_TRACK + index;
}

static void begin_event(const struct timeline *timeline, const char *phase, int process,
                        struct heddle_moment moment)
{
    fprintf(timeline->file, "{\"ph\":\"%s\",\"pid\":%d,\"tid\":%llu,\"ts\":%.3f,", phase, process,
            moment.thread, (double)(int64_t)(moment.ns - timeline->origin) / 1000);
}

static void write_arrows(const struct timeline *timeline, const struct span *span,
                         struct heddle_moment start, size_t id)
{
    static const char *const phases[] = {"s", "t", "f"};
    const struct heddle_moment stops[] = {span->entry.enqueued, span->entry.submitted, start};

    for (unsigned i = 0; i < 3; i++) {
        begin_event(timeline, phases[i], span->process, stops[i]);
        fprintf(timeline->file, "\"name\":\"command\",\"cat\":\"flow\",\"id\":%zu,\"bp\":\"e\"},\n",
                id);
    }
}

static void write_span(struct timeline *timeline, const struct span *span, size_t id)
{
    const struct heddle_log_entry *entry = &span->entry;
    struct heddle_moment start = entry->start;
    json_object *name = json_object_new_string(span->name);

    if (engines[entry->kind])
        start.thread = choose_track(timeline, span);
    begin_event(timeline, "X", span->process, start);
    fprintf(timeline->file, "\"dur\":%.3f,\"cat\":\"%s\",\"name\":%s,\"args\":{",
            (entry->end_ns - start.ns) / 1000.0, categories[entry->kind],
            json_object_to_json_string(name));
    if (entry->bytes)
        fprintf(timeline->file, "\"bytes\":%llu%s", entry->bytes, entry->modelled_ns ? "," : "");
    if (entry->modelled_ns)
        fprintf(timeline->file, "\"modelled_ns\":%llu", entry->modelled_ns);
    fputs("}},\n", timeline->file);
    json_object_put(name);
    if (engines[entry->kind])
        write_arrows(timeline, span, start, id);
}

void profile_write_timeline(FILE *file, const void *subject)
{
    const struct profile *profile = subject;
    struct timeline timeline = {file,
                                .origin = profile->span_count ? profile->spans->entry.start.ns : 0};

    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", file);
    for (size_t i = 0; i < profile->span_count; i++)
        write_span(&timeline, &profile->spans[i], i + 1);
    fprintf(file,
            "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,"
            "\"args\":{\"name\":\"OpenCL program, by the wall clock\"}}\n]}\n",
            profile->span_count ? profile->spans->process : 0);
    free(timeline.tracks);
}
