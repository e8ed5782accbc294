// SPDX-License-Identifier: MIT
/*
 * A command is three entries: the application's call, the doorbell's way to the card, and the work
 * of an engine. Calls follow one another on the host, whose time otherwise moves only when the
 * application waits.
 */
#include "libruntime/commands/model_clock.h"

#include "libruntime/commands/command.h"
#include "libruntime/objects/platform.h"
#include "libruntime/support/numbers.h"
#include "uapi/heddle_link.h"

#include <stdlib.h>

/* The CPU reaches a BAR a cache line at a time. */
#define CPU_LINE_SIZE 64

static struct track tracks[MAX_CARDS][ENGINE_COPY_OUT + 1];

static const struct heddle_preset *preset_of(const struct port *port)
{
    return card_preset(port->client.card);
}

static bool is_modelled(cl_context context)
{
    return preset_of(&context->ports[0])->is_modelled;
}

static struct timeline_entry *add_host_time(uint64_t duration, struct timeline_entry *awaited)
{
    struct entry_plan plan = {.is_on_host = true, .has_duration = true, .duration = duration};

    return timeline_add(&plan, &awaited, 1);
}

/* An entry that ends some time after two others. */
static struct timeline_entry *add_delay(uint64_t duration, struct timeline_entry *first,
                                        struct timeline_entry *second)
{
    struct entry_plan plan = {.has_duration = true, .duration = duration};

    return timeline_add(&plan, (struct timeline_entry *[]){first, second}, 2);
}

static void replace(struct timeline_entry **place, struct timeline_entry *entry)
{
    timeline_drop(*place);
    *place = entry;
}

static struct entry_plan plan_work(const struct command *command)
{
    const struct heddle_preset *preset = preset_of(command->port);
    struct track *engines = tracks[command->port->client.card->number % MAX_CARDS];
    struct entry_plan plan = {.track = &engines[command->engine]};

    /* The link is full duplex, but for the requests that reading sends the other way. */
    if (command->engine == ENGINE_COPY_IN || command->engine == ENGINE_COPY_OUT) {
        plan.rival = &engines[command->engine == ENGINE_COPY_IN ? ENGINE_COPY_OUT : ENGINE_COPY_IN];
        plan.slowdown = heddle_link_request_ns(preset, MIB) / heddle_link_read_ns(preset, MIB);
    }
    return plan;
}

static struct timeline_entry *add_work(const struct command *command, const struct request *request,
                                       struct timeline_entry *doorbell)
{
    const struct modelled_queue *queue = &request->queue->model;
    struct entry_plan plan = plan_work(command);
    size_t count = 0;

    struct timeline_entry **awaited =
        (struct timeline_entry **)calloc(request->wait_count + 2UL, sizeof(*awaited));
    if (!awaited)
        return NULL;
    awaited[count++] = doorbell;
    awaited[count++] = command->follows_all ? queue->everything : queue->barrier;
    for (cl_uint i = 0; i < request->wait_count; i++)
        awaited[count++] = request->waits[i]->model.work;

    struct timeline_entry *work = timeline_add(&plan, awaited, count);
    free((void *)awaited);
    return work;
}

bool model_clock_add_command(struct command *command, const struct request *request)
{
    const struct heddle_preset *preset = preset_of(command->port);
    struct modelled_event *event = &command->event.model;
    struct modelled_queue *queue = &request->queue->model;

    if (!is_modelled(command->event.context))
        return true;
    event->call = add_host_time(
        command->engine == ENGINE_COMPUTE ? preset->launch_call_ns : preset->copy_call_ns, NULL);
    struct timeline_entry *doorbell =
        add_delay(command->engine == ENGINE_NONE ? 0 : preset->doorbell_ns, event->call, NULL);
    event->work = event->call && doorbell ? add_work(command, request, doorbell) : NULL;
    timeline_drop(doorbell);

    struct timeline_entry *everything = add_delay(0, queue->everything, event->work);
    if (!event->work || !everything) {
        timeline_drop(everything);
        return false;
    }
    replace(&queue->everything, everything);
    if (command->is_barrier)
        replace(&queue->barrier, timeline_hold(event->work));
    return true;
}

bool model_clock_add_user_event(cl_event event)
{
    if (!is_modelled(event->context))
        return true;
    event->model.work =
        timeline_add(&(struct entry_plan){.is_on_host = true, .is_held = true}, NULL, 0);
    return event->model.work;
}

void model_clock_finish(cl_event event, cl_int status)
{
    const struct modelled_event *model = &event->model;

    timeline_settle(model->work, status == CL_COMPLETE ? model->card_ns + model->staging_ns : 0);
}

/* What a callback sees, it sees at no particular point of the application's calls. */
void model_clock_see_event(cl_event event)
{
    if (!event->model.work || event->model.was_seen || worker_is_calling())
        return;
    event->model.was_seen = true;
    timeline_drop(add_host_time(0, event->model.work));
}

void model_clock_see_queue(cl_command_queue queue)
{
    if (queue->model.everything && !worker_is_calling())
        timeline_drop(add_host_time(0, queue->model.everything));
}

void model_clock_forget_event(cl_event event)
{
    /* A user event that was never set. */
    if (!event->queue && !event_has_finished(event))
        timeline_settle(event->model.work, 0);
    timeline_drop(event->model.call);
    timeline_drop(event->model.work);
}

void model_clock_forget_queue(cl_command_queue queue)
{
    timeline_drop(queue->model.everything);
    timeline_drop(queue->model.barrier);
}

static uint64_t cost_of(const struct heddle_preset *preset, enum host_work work, uint64_t bytes)
{
    double lines = heddle_link_packets(bytes, CPU_LINE_SIZE);

    switch (work) {
    case HOST_COPIES:
        return bytes * 1000.0 / preset->staging_mb_per_s;
    case HOST_PINS:
        return preset->pin_call_ns +
               preset->pin_page_ns * heddle_link_packets(bytes, HEDDLE_PAGE_SIZE);
    case HOST_READS_VRAM:
        return lines * preset->bar_read_ns;
    default:
        return preset->bar_write_ns + lines * heddle_link_write_ns(preset, CPU_LINE_SIZE);
    }
}

void model_clock_charge(struct command *command, enum host_work work, uint64_t bytes)
{
    if (command->event.model.work && bytes)
        command->event.model.staging_ns += cost_of(preset_of(command->port), work, bytes);
}

void model_clock_spend(cl_context context, enum host_work work, uint64_t bytes)
{
    if (is_modelled(context))
        timeline_drop(add_host_time(cost_of(preset_of(&context->ports[0]), work, bytes), NULL));
}

void model_clock_charge_card(struct command *command, uint64_t cost_ns)
{
    struct modelled_event *model = &command->event.model;

    /* Each further chunk of a staged copy rings again. */
    if (model->card_ns)
        model->card_ns += preset_of(command->port)->doorbell_ns;
    model->card_ns += cost_ns;
}

struct event_times model_clock_times(cl_event event)
{
    struct interval call = timeline_interval(event->model.call);
    struct interval work = timeline_interval(event->model.work);

    return (struct event_times){call.start, call.end, work.start, work.end};
}

uint64_t model_clock_now(void)
{
    struct timeline_entry *now = add_host_time(0, NULL);
    uint64_t time = timeline_interval(now).end;

    timeline_drop(now);
    return time;
}
