// SPDX-License-Identifier: MIT
/*
 * The debug port of uapi/heddle_debug.h. A launch that has stopped still takes its turns on the
 * engine, and spends them answering requests, so it can be aborted and holds up no flush.
 */
#include "qemu-device/inspect/inspector.h"
#include "qemu-device/inspect/peek.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define TURN_MS 10
#define NO_ITEM UINT32_MAX

struct debugger {
    struct inspector inspector;
    /* -1 once nobody is listening. */
    int socket;
    uint64_t program;
    /* One for each instruction. */
    bool *breakpoints;

    struct lanes_at latest;
    bool is_stopped;
    bool has_faulted;
    /* To stop at the next instruction, whatever it is. */
    bool must_stop;
    enum heddle_stop reason;
    /* The first instruction after a stop has had its say. */
    bool is_resuming;

    uint32_t stepped_item;
    bool has_stepped;
    bool steps_alone;
};

static void hang_up(struct debugger *debugger)
{
    if (debugger->socket >= 0)
        close(debugger->socket);
    debugger->socket = -1;
    debugger->is_stopped = false;
}

/* The debugger awaits each message, so the socket is full only if it has gone wrong. */
static void tell(struct debugger *debugger, const void *message, size_t size)
{
    if (send(debugger->socket, message, size, MSG_NOSIGNAL | MSG_DONTWAIT) != (ssize_t)size)
        hang_up(debugger);
}

static void stop(struct debugger *debugger, struct heddle_debug_event event)
{
    const struct simt_batch *batch = &debugger->inspector.current.unit->context.batch;

    event.items = batch->items;
    event.program = debugger->program;
    event.code = batch->launch.code;
    event.entry = batch->launch.entry;
    memcpy(event.group_id, batch->group, sizeof(event.group_id));
    debugger->is_stopped = true;
    debugger->is_resuming = event.reason != HEDDLE_STOP_LAUNCH;
    debugger->must_stop = false;
    tell(debugger, &event, sizeof(event));
}

static bool is_stepped(const struct debugger *debugger)
{
    struct lanes_at lanes = debugger->latest;
    uint32_t lane = debugger->stepped_item - lanes.warp->first_item;

    return debugger->stepped_item != NO_ITEM && lane < HEDDLE_WARP_SIZE && (lanes.mask >> lane & 1);
}

/* Each instruction that a work-item gets to run counts, and its last ends the stepping. */
static void count_step(struct debugger *debugger)
{
    debugger->has_stepped = true;
    if (debugger->latest.op->code == ISA_HD_EXIT) {
        debugger->stepped_item = NO_ITEM;
        debugger->steps_alone = false;
    }
}

static bool watch(void *opaque, struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    struct debugger *debugger = opaque;
    struct heddle_debug_event event = {debugger->reason,
                                       .item = warp->first_item + simt_first_lane(mask)};

    if (debugger->socket < 0 || op->code >= ISA_OP_COUNT)
        return true;
    debugger->latest = (struct lanes_at){warp, op, mask};
    bool is_resuming = debugger->is_resuming;
    debugger->is_resuming = false;

    if (is_stepped(debugger) && debugger->has_stepped) {
        event = (struct heddle_debug_event){HEDDLE_STOP_STEP, .item = debugger->stepped_item};
    } else if (debugger->breakpoints[op->pc / ISA_INSTRUCTION_SIZE] && !is_resuming &&
               !debugger->steps_alone) {
        event.reason = HEDDLE_STOP_BREAKPOINT;
    } else if (!debugger->must_stop) {
        if (is_stepped(debugger))
            count_step(debugger);
        return true;
    }
    stop(debugger, event);
    return false;
}

static void resume(struct debugger *debugger, const struct heddle_debug_request *request)
{
    debugger->is_stopped = false;
    debugger->stepped_item = request->command == HEDDLE_DEBUG_CONTINUE ? NO_ITEM : request->item;
    debugger->has_stepped = false;
    debugger->steps_alone = request->command == HEDDLE_DEBUG_STEP_ALONE;
}

static void answer_with_warp(struct debugger *debugger, const struct heddle_debug_request *request)
{
    struct heddle_debug_warp state;
    uint64_t value;

    memcpy(&value, request->data, sizeof(value));
    if (request->command == HEDDLE_DEBUG_WRITE_REGISTER)
        poke_register(debugger->inspector.current.unit, request->item, request->address, value);
    peek_warp(debugger->inspector.current.unit, request->item, debugger->latest, &state);
    tell(debugger, &state, sizeof(state));
}

static void answer_with_memory(struct debugger *debugger, struct heddle_debug_request *request)
{
    const struct inspected *launch = &debugger->inspector.launch;

    port_enter(launch->port, launch->slot->space);
    peek_memory(debugger->inspector.current.unit, launch->port, request);
    port_leave(launch->port);
    tell(debugger, request, sizeof(*request));
}

static void obey(struct debugger *debugger, struct heddle_debug_request *request)
{
    const struct heddle_packet_launch *packet = inspected_packet(&debugger->inspector);

    switch (request->command) {
    case HEDDLE_DEBUG_READ_WARP:
    case HEDDLE_DEBUG_WRITE_REGISTER:
        answer_with_warp(debugger, request);
        break;
    case HEDDLE_DEBUG_READ_MEMORY:
    case HEDDLE_DEBUG_WRITE_MEMORY:
        answer_with_memory(debugger, request);
        break;
    case HEDDLE_DEBUG_SET_BREAKPOINT:
    case HEDDLE_DEBUG_CLEAR_BREAKPOINT:
        if (request->address - packet->code < packet->code_size)
            debugger->breakpoints[(request->address - packet->code) / ISA_INSTRUCTION_SIZE] =
                request->command == HEDDLE_DEBUG_SET_BREAKPOINT;
        break;
    case HEDDLE_DEBUG_INTERRUPT:
        debugger->must_stop = !debugger->is_stopped;
        debugger->reason = HEDDLE_STOP_INTERRUPT;
        break;
    case HEDDLE_DEBUG_GO_ON:
        debugger->is_stopped = false;
        break;
    default:
        resume(debugger, request);
    }
}

/* False if no request came in time. */
static bool serve(struct debugger *debugger, int timeout_ms)
{
    struct heddle_debug_request request;

    if (poll(&(struct pollfd){.fd = debugger->socket, .events = POLLIN}, 1, timeout_ms) <= 0)
        return false;
    ssize_t size = recv(debugger->socket, &request, sizeof(request), MSG_DONTWAIT);
    if (size == sizeof(request))
        obey(debugger, &request);
    else if (size >= 0 || (errno != EAGAIN && errno != EINTR))
        hang_up(debugger);
    return true;
}

static bool begin_slice(struct inspector *inspector)
{
    struct debugger *debugger = (struct debugger *)inspector;

    if (debugger->socket >= 0)
        serve(debugger, debugger->is_stopped ? TURN_MS : 0);
    return !debugger->is_stopped;
}

/* A fault is held back until the debugger has seen it. The next slice then repeats it. */
static void end_slice(struct inspector *inspector, struct simt_slice *slice)
{
    struct debugger *debugger = (struct debugger *)inspector;
    const struct simt_batch *batch = &inspector->current.unit->context.batch;
    struct lanes_at lanes = debugger->latest;

    if (slice->status == HEDDLE_STATUS_PENDING || slice->status == HEDDLE_STATUS_OK ||
        debugger->has_faulted || debugger->socket < 0 || !lanes.warp)
        return;

    struct heddle_debug_event event = {HEDDLE_STOP_FAULT, lanes.warp->first_item, slice->status,
                                       .address = slice->fault.address};
    for (uint32_t mask = lanes.mask; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask), axis = 0;

        while (axis < 3 && simt_global_id(batch, axis, lanes.warp->first_item, lane) ==
                               slice->fault.global_id[axis])
            axis++;
        if (axis == 3)
            event.item = lanes.warp->first_item + lane;
    }
    debugger->has_faulted = true;
    slice->status = HEDDLE_STATUS_PENDING;
    stop(debugger, event);
}

static void begin_group(struct inspector *inspector, struct simt_observer stopwatch)
{
    (void)stopwatch;
    ((struct debugger *)inspector)->latest = (struct lanes_at){0};
}

/* Anyone may take an abstract name, so the listener must be the card's own user. */
static bool connect_to(int fd, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct ucred peer;
    size_t length = strlen(name);

    memcpy(address.sun_path + 1, name, length);
    return connect(fd, (struct sockaddr *)&address,
                   offsetof(struct sockaddr_un, sun_path) + 1 + length) == 0 &&
           getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) == 0 &&
           peer.uid == geteuid();
}

static bool init(struct inspector *inspector)
{
    struct debugger *debugger = (struct debugger *)inspector;
    const struct heddle_packet_launch *packet = inspected_packet(inspector);
    const char *name = inspector->launch.settings->debugger;

    debugger->socket =
        *name ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (debugger->socket >= 0 && !connect_to(debugger->socket, name))
        hang_up(debugger);
    port_copy(inspector->launch.port,
              packet->inspection + offsetof(struct heddle_inspection, program), ACCESS_READ,
              &debugger->program, sizeof(debugger->program));
    debugger->must_stop = true;
    debugger->reason = HEDDLE_STOP_LAUNCH;
    debugger->stepped_item = NO_ITEM;
    debugger->breakpoints = calloc(packet->code_size / ISA_INSTRUCTION_SIZE, sizeof(bool));
    return debugger->breakpoints;
}

static void finish(struct inspector *inspector)
{
    hang_up((struct debugger *)inspector);
    free(((struct debugger *)inspector)->breakpoints);
}

static bool holds_group(const struct inspector *inspector)
{
    const struct debugger *debugger = (const struct debugger *)inspector;

    return debugger->socket >= 0 &&
           (debugger->is_stopped || debugger->is_resuming || debugger->stepped_item != NO_ITEM);
}

const struct inspector_ops debugger_ops = {
    .size = sizeof(struct debugger),
    .init = init,
    .finish = finish,
    .begin_group = begin_group,
    .before = watch,
    .begin_slice = begin_slice,
    .end_slice = end_slice,
    .holds_group = holds_group,
};
