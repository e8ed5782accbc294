// SPDX-License-Identifier: MIT
/*
 * The card moves the bytes, by the cheapest route that is open:
 *
 *   direct   the memory is one of the driver's buffers, which the card can reach already
 *   pinned   it is large, so its pages are pinned for the length of the command
 *   staged   it is small: the CPU copies it through a reused block
 *   chunked  pinning was refused, or the preset forbids it: staged, one part after another
 */
#include "libruntime/memory/host_transfer.h"

#include "libruntime/memory/transfer.h"
#include "libruntime/support/numbers.h"
#include "libruntime/tools/written.h"

#include <string.h>

/* Below this, copying costs less than the ioctls that pin and bind. */
#define MIN_PINNED_SIZE (256 * KIB)
/* Nor is a box pinned if it takes less than this share of the pages that it spans. */
#define MAX_PINNED_SPARSENESS 4
#define CHUNK_SIZE            (4 * MIB)

struct transfer_command {
    struct command command;
    struct host_transfer transfer;
    struct heddle_surface device;
    /* The pinned pages, or the staging memory and where the CPU has that. */
    struct block block;
    char *staging;
    /* The part of the box that is being staged. */
    size_t position[3];
    size_t part[3];
};

static struct transfer_command *transfer_of(struct command *command)
{
    return CONTAINER_OF(command, struct transfer_command, command);
}

static struct layout host_layout(const struct host_transfer *transfer)
{
    return (struct layout){0, transfer->host_row_pitch, transfer->host_slice_pitch};
}

static void write_packet(struct transfer_command *self, struct heddle_surface device,
                         struct heddle_surface host, const size_t box[3])
{
    struct heddle_packet_copy *packet = (struct heddle_packet_copy *)self->command.packet;

    packet->dst = self->transfer.to_host ? host : device;
    packet->src = self->transfer.to_host ? device : host;
    memcpy(packet->size, box, sizeof(packet->size));
}

static void aim_at_host(struct transfer_command *self, uint64_t address)
{
    const struct host_transfer *transfer = &self->transfer;
    struct heddle_surface host = {address, transfer->host_row_pitch, transfer->host_slice_pitch};

    write_packet(self, self->device, host, transfer->box);
}

/* Takes as much as fits in a chunk: whole slices, or whole rows, or a piece of a row. */
static void choose_part(struct transfer_command *self)
{
    size_t room = CHUNK_SIZE;

    for (unsigned axis = 0; axis < 3; axis++) {
        size_t length = self->transfer.box[axis];
        self->part[axis] = smaller(length - self->position[axis], larger(room, 1));
        room /= length;
    }
}

/* False at the end of the box. */
static bool pass_part(struct transfer_command *self)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        self->position[axis] += self->part[axis];
        if (self->position[axis] < self->transfer.box[axis])
            return true;
        self->position[axis] = 0;
    }
    return false;
}

static void copy_part(struct transfer_command *self)
{
    const struct host_transfer *transfer = &self->transfer;
    char *first = transfer->host + layout_offset(host_layout(transfer), self->position);
    char *staged = self->staging;

    model_clock_charge(&self->command, HOST_COPIES, box_size(self->part));
    for (size_t z = 0; z < self->part[2]; z++) {
        for (size_t y = 0; y < self->part[1]; y++, staged += self->part[0]) {
            char *row = first + z * transfer->host_slice_pitch + y * transfer->host_row_pitch;
            if (transfer->to_host)
                memcpy(row, staged, self->part[0]);
            else
                memcpy(staged, row, self->part[0]);
        }
    }
}

static void stage_part(struct transfer_command *self)
{
    struct layout pitches = {0, self->device.row_pitch, self->device.slice_pitch};
    struct heddle_surface device = self->device;

    choose_part(self);
    device.address += layout_offset(pitches, self->position);
    struct heddle_surface staging = {self->block.address, self->part[0],
                                     self->part[0] * self->part[1]};
    write_packet(self, device, staging, self->part);
    if (!self->transfer.to_host)
        copy_part(self);
}

static bool pin(struct transfer_command *self)
{
    const struct host_transfer *transfer = &self->transfer;
    size_t span = layout_span(host_layout(transfer), transfer->box);

    if (!card_preset(self->command.port->client.card)->pin_pageable ||
        span / MAX_PINNED_SPARSENESS > box_size(transfer->box) ||
        !block_pin(&self->block, &self->command.port->client, transfer->host, span,
                   transfer->to_host))
        return false;
    model_clock_charge(&self->command, HOST_PINS, span);
    aim_at_host(self, self->block.address);
    return true;
}

static cl_int prepare(struct command *command)
{
    struct transfer_command *self = transfer_of(command);
    size_t size = box_size(self->transfer.box);

    if (!self->staging) {
        if (size >= MIN_PINNED_SIZE && pin(self))
            return CL_SUCCESS;
        command->may_repeat = size >= MIN_PINNED_SIZE;
        self->staging = block_allocate_mapped(&self->block, &command->port->client, PLACE_COMMANDS,
                                              smaller(size, CHUNK_SIZE));
        if (!self->staging)
            return CL_OUT_OF_HOST_MEMORY;
    }
    stage_part(self);
    return CL_SUCCESS;
}

static cl_int conclude(struct command *command)
{
    struct transfer_command *self = transfer_of(command);

    if (!self->staging || command->trouble)
        return CL_SUCCESS;
    if (self->transfer.to_host)
        copy_part(self);
    return pass_part(self) ? COMMAND_AGAIN : CL_SUCCESS;
}

static void let_go(const struct host_transfer *transfer)
{
    if (transfer->release)
        transfer->release(transfer->token);
}

static void clean_up(struct command *command)
{
    block_free(&transfer_of(command)->block);
    let_go(&transfer_of(command)->transfer);
}

static void choose_route(struct transfer_command *self)
{
    static const struct command_steps pageable = {prepare, conclude, clean_up, false, false};
    const struct host_transfer *transfer = &self->transfer;
    struct command *command = &self->command;
    uint64_t address;

    if (transfer->to_host)
        command->host_use |= HOST_WRITTEN;
    if (address_space_find(&command->port->client.space, transfer->host,
                           layout_span(host_layout(transfer), transfer->box), &address)) {
        command->host_use |= HOST_USED_BY_CARD;
        aim_at_host(self, address);
        return;
    }
    command->steps = &pageable;
    if (box_size(transfer->box) >= MIN_PINNED_SIZE)
        command->host_use |= HOST_USED_BY_CARD;
    else if (transfer->to_host)
        command->host_use |= HOST_WRITTEN_AFTER;
    /* Pinning counts too: a page that is first written later may be another page by then. */
    if (!transfer->to_host)
        command->host_use |= HOST_READ_BEFORE;
}

static bool moves_bytes(const struct host_transfer *transfer)
{
    const struct place *place = &transfer->place;
    const char *storage = storage_in_host(place->memory->storage);

    return transfer->host &&
           (!storage || transfer->host != storage + place->memory->origin + place->layout.offset);
}

cl_int host_transfer_enqueue(const struct request *request, const struct host_transfer *transfer)
{
    static const struct command_steps direct = {.clean_up = clean_up};
    struct command_plan plan = {
        .size = sizeof(struct transfer_command), .steps = &direct, .max_uses = 1};

    if (moves_bytes(transfer)) {
        plan.engine = transfer->to_host ? ENGINE_COPY_OUT : ENGINE_COPY_IN;
        plan.opcode = HEDDLE_PACKET_COPY;
        plan.packet_size = sizeof(struct heddle_packet_copy);
    }
    struct transfer_command *self = command_create(request, &plan);
    if (!self) {
        let_go(transfer);
        return CL_OUT_OF_HOST_MEMORY;
    }
    self->transfer = *transfer;
    self->device = place_use(&self->command, transfer->place, transfer->box,
                             plan.engine == ENGINE_COPY_IN ? USE_WRITE : USE_READ);
    if (plan.opcode)
        choose_route(self);
    if (transfer->host && !transfer->to_host)
        written_expect(&self->command, transfer->place, NULL, transfer->box);
    return command_enqueue(&self->command, request);
}

static cl_int enqueue_box(const struct request *request, struct place place, const void *host,
                          struct layout layout, const size_t box[3], bool to_host)
{
    struct host_transfer transfer = {
        .place = place,
        .box = {box[0], box[1], box[2]},
        .host = (char *)host + layout.offset,
        .host_row_pitch = layout.row_pitch,
        .host_slice_pitch = layout.slice_pitch,
        .to_host = to_host,
    };
    return host_transfer_enqueue(request, &transfer);
}

cl_int enqueue_read(const struct request *request, struct place from, void *host, struct layout to,
                    const size_t box[3])
{
    if (!host_may_read(from.memory))
        return CL_INVALID_OPERATION;
    return enqueue_box(request, from, host, to, box, true);
}

cl_int enqueue_write(const struct request *request, struct place to, const void *host,
                     struct layout from, const size_t box[3])
{
    if (!host_may_write(to.memory))
        return CL_INVALID_OPERATION;
    return enqueue_box(request, to, host, from, box, false);
}

static cl_int upload_by_card(cl_mem memory, const void *bytes, size_t size)
{
    struct layout whole = linear(0, size);
    struct request request = {.type = CL_COMMAND_WRITE_BUFFER, .blocking = true};
    cl_int error;

    request.queue = clCreateCommandQueue(memory->context, memory->context->devices[0], 0, &error);
    if (!request.queue)
        return error;
    error = enqueue_box(&request, (struct place){memory, whole}, bytes, whole,
                        (size_t[]){size, 1, 1}, false);
    object_release(request.queue, OBJECT_QUEUE);
    return error;
}

cl_int upload_contents(cl_mem memory, const void *bytes, size_t size)
{
    struct port *port = &memory->context->ports[0];

    if (!storage_in_host(memory->storage) && size >= MIN_PINNED_SIZE)
        return upload_by_card(memory, bytes, size);
    char *mapped = storage_map(memory->storage, port);
    if (!mapped || storage_acquire(memory->storage, port, 0, size, USE_WRITE) < 0)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (mapped != bytes) {
        memcpy(mapped, bytes, size);
        model_clock_spend(memory->context,
                          storage_in_host(memory->storage) ? HOST_COPIES : HOST_WRITES_VRAM, size);
    }
    return CL_SUCCESS;
}
