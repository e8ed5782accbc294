// SPDX-License-Identifier: MIT
/*
 * What commands put on the modelled timeline. A command is three entries: the application's call,
 * the doorbell's way to the card, and the work of an engine. Calls follow one another on the host,
 * whose time otherwise moves only when the application waits.
 */
#include "libruntime/core/base/numbers.h"
#include "libruntime/core/commands/scheduler.h"
#include "uapi/heddle_link.h"

#include <stdlib.h>

static struct track tracks[MAX_CARDS][ENGINE_COPY_OUT + 1];

/* An entry that ends some time after two others. */
static struct timeline_entry *add_delay(uint64_t duration, struct timeline_entry *first,
                                        struct timeline_entry *second)
{
    struct entry_plan plan = {.has_duration = true, .duration = duration};

    return timeline_add(&plan, (struct timeline_entry *[]){first, second}, 2);
}

static struct entry_plan plan_work(const struct command *command)
{
    const struct heddle_preset *preset = card_preset(command->client->card);
    struct track *engines = tracks[command->client->card->number % MAX_CARDS];
    struct entry_plan plan = {.track = &engines[command->engine]};

    /* The link is full duplex, but for the requests that reading sends the other way. */
    if (command->engine == ENGINE_COPY_IN || command->engine == ENGINE_COPY_OUT) {
        plan.rival = &engines[command->engine == ENGINE_COPY_IN ? ENGINE_COPY_OUT : ENGINE_COPY_IN];
        plan.slowdown = heddle_link_request_ns(preset, MIB) / heddle_link_read_ns(preset, MIB);
    }
    return plan;
}

static struct timeline_entry *add_work(const struct node *node, const struct order *order,
                                       struct timeline_entry *doorbell)
{
    const struct stream *stream = node->fence->stream;
    struct entry_plan plan = plan_work(node->command);
    size_t count = 0;

    struct timeline_entry **awaited =
        (struct timeline_entry **)calloc(order->wait_count + 2, sizeof(*awaited));
    if (!awaited)
        return NULL;
    awaited[count++] = doorbell;
    awaited[count++] = order->follows_all ? stream->modelled_end : stream->modelled_barrier;
    for (size_t i = 0; i < order->wait_count; i++)
        awaited[count++] = order->waits[i]->modelled_work;

    struct timeline_entry *work = timeline_add(&plan, awaited, count);
    free((void *)awaited);
    return work;
}

bool model_clock_add(struct node *node, const struct order *order)
{
    const struct heddle_preset *preset = card_preset(node->command->client->card);
    enum engine engine = node->command->engine;
    struct fence *fence = node->fence;
    struct stream *stream = fence->stream;

    if (!preset->is_modelled)
        return true;
    fence->modelled_call = timeline_add_host_time(
        engine == ENGINE_COMPUTE ? preset->launch_call_ns : preset->copy_call_ns, NULL);
    struct timeline_entry *doorbell =
        add_delay(engine == ENGINE_NONE ? 0 : preset->doorbell_ns, fence->modelled_call, NULL);
    if (fence->modelled_call && doorbell)
        fence->modelled_work = add_work(node, order, doorbell);
    timeline_drop(doorbell);

    struct timeline_entry *end = add_delay(0, stream->modelled_end, fence->modelled_work);
    if (!fence->modelled_work || !end) {
        timeline_drop(end);
        return false;
    }
    timeline_drop(stream->modelled_end);
    stream->modelled_end = end;
    if (order->is_barrier) {
        timeline_drop(stream->modelled_barrier);
        stream->modelled_barrier = timeline_hold(fence->modelled_work);
    }
    return true;
}

void model_clock_see(struct timeline_entry *entry)
{
    if (entry)
        timeline_drop(timeline_add_host_time(0, entry));
}

/* Reading the modelled clock waits for the commands that were submitted earlier. */
struct fence_times fence_read_times(struct fence *fence)
{
    if (!fence->modelled_work)
        return fence->times;
    struct interval call = timeline_interval(fence->modelled_call);
    struct interval work = timeline_interval(fence->modelled_work);
    return (struct fence_times){call.start, call.end, work.start, work.end};
}

uint64_t card_time(const struct card *card)
{
    if (!card_preset(card)->is_modelled)
        return monotonic_ns();
    struct timeline_entry *now = timeline_add_host_time(0, NULL);
    uint64_t time = timeline_interval(now).end;
    timeline_drop(now);
    return time;
}
