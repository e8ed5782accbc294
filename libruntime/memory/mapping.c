// SPDX-License-Identifier: MIT
/*
 * An object in host memory is mapped where it lies. One in VRAM is copied out, to the memory that
 * the application gave or else to a block that the card can reach, and copied back if written.
 *
 * The application's memory may be a constant table or a file that it only reads. So it is left
 * alone while it is up to date, and if it cannot be written, a block takes its place.
 */
#include "libruntime/memory/host_transfer.h"
#include "libruntime/memory/transfer.h"
#include "libruntime/tools/log.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WRITING_FLAGS (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)

struct mapping {
    struct list link;
    /* The application until it unmaps, and each command that moves the bytes. */
    atomic_uint users;
    struct place place;
    size_t box[3];
    cl_map_flags flags;
    char *pointer;
    /* The bytes at the pointer are up to date already. */
    bool is_current;
    /* Memory of its own, if it needs any. */
    struct block block;
    size_t capacity;
};

static void free_mapping(struct mapping *mapping)
{
    if (mapping)
        block_free(&mapping->block);
    free(mapping);
}

/* Programs map the same object again and again, and fresh pages are dear. */
static void release_mapping(void *token)
{
    struct mapping *mapping = token;

    if (--mapping->users == 0)
        free_mapping(atomic_exchange(&mapping->place.memory->spare_mapping, mapping));
}

void mappings_free(cl_mem memory)
{
    for (struct list *link; (link = list_pop(&memory->mappings));)
        free_mapping(CONTAINER_OF(link, struct mapping, link));
    free_mapping(memory->spare_mapping);
}

/* The kernel adds zero to the word, atomically, or says that it cannot. */
static bool is_writable(const char *byte)
{
    uint32_t unused = 0;

    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, (uintptr_t)byte & ~3UL,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

static bool can_use_host_ptr(struct mapping *mapping)
{
    cl_mem memory = mapping->place.memory;
    const char *first = memory->host_ptr + mapping->place.layout.offset;

    /* Behind a user event, a write that is enqueued later may run first. */
    mapping->is_current =
        storage_is_pristine(memory->storage) && !memory->context->unset_user_events;
    if ((mapping->is_current && !(mapping->flags & WRITING_FLAGS)) ||
        storage_in_host(memory->storage) || storage_shared_pages(memory->storage) ||
        (is_writable(first) &&
         is_writable(first + layout_span(mapping->place.layout, mapping->box) - 1)))
        return true;
    mapping->is_current = false;
    return false;
}

static char *find_room(struct mapping *mapping, struct port *port)
{
    cl_mem memory = mapping->place.memory;
    size_t offset = mapping->place.layout.offset;
    char *in_host = storage_in_host(memory->storage);

    if (memory->host_ptr && can_use_host_ptr(mapping))
        return memory->host_ptr + offset;
    if (in_host)
        return in_host + memory->origin + offset;

    /* The pointer is aligned just as the offset is. */
    size_t lead = offset % BLOCK_ALIGNMENT;
    size_t size = lead + layout_span(mapping->place.layout, mapping->box);
    if (mapping->capacity < size) {
        block_free(&mapping->block);
        if (!block_allocate(&mapping->block, &port->client, PLACE_COMMANDS, size))
            return NULL;
        mapping->capacity = size;
    }
    char *mapped = block_map(&mapping->block);
    return mapped ? mapped + lead : NULL;
}

static struct mapping *create_mapping(struct port *port, struct place place, const size_t box[3],
                                      cl_map_flags flags)
{
    struct mapping *mapping = atomic_exchange(&place.memory->spare_mapping, NULL);

    if (!mapping)
        mapping = calloc(1, sizeof(*mapping));
    if (!mapping)
        return NULL;
    mapping->users = 1;
    mapping->place = place;
    memcpy(mapping->box, box, sizeof(mapping->box));
    mapping->flags = flags;
    mapping->pointer = find_room(mapping, port);
    if (mapping->pointer)
        return mapping;
    free_mapping(mapping);
    return NULL;
}

static bool clashes(const struct mapping *mapping)
{
    struct list *mappings = &mapping->place.memory->mappings;

    if (!(mapping->flags & WRITING_FLAGS))
        return false;
    for (struct list *link = mappings->next; link != mappings; link = link->next) {
        const struct mapping *other = CONTAINER_OF(link, struct mapping, link);
        if ((other->flags & WRITING_FLAGS) &&
            places_overlap(mapping->place, mapping->box, other->place, other->box))
            return true;
    }
    return false;
}

/* Refuses a second mapping of the same bytes for writing. */
static bool add_mapping(struct mapping *mapping)
{
    cl_mem memory = mapping->place.memory;

    graph_lock(memory->context);
    bool is_allowed = !clashes(mapping);
    if (is_allowed) {
        list_append(&memory->mappings, &mapping->link);
        memory->map_count++;
    }
    graph_unlock(memory->context);
    return is_allowed;
}

static struct mapping *take_mapping(cl_mem memory, const void *pointer)
{
    struct mapping *found = NULL;

    graph_lock(memory->context);
    /* The newest first, so that a map that fails takes back its own. */
    for (struct list *link = memory->mappings.previous; link != &memory->mappings;
         link = link->previous) {
        struct mapping *mapping = CONTAINER_OF(link, struct mapping, link);
        if (mapping->pointer == pointer) {
            found = mapping;
            list_remove(link);
            memory->map_count--;
            break;
        }
    }
    graph_unlock(memory->context);
    return found;
}

static cl_int enqueue_move(const struct request *request, struct mapping *mapping, bool to_host)
{
    bool is_needed =
        to_host ? !(mapping->flags & CL_MAP_WRITE_INVALIDATE_REGION) && !mapping->is_current
                : mapping->flags & WRITING_FLAGS;
    struct host_transfer transfer = {
        .place = mapping->place,
        .box = {mapping->box[0], mapping->box[1], mapping->box[2]},
        .host = is_needed ? mapping->pointer : NULL,
        .host_row_pitch = mapping->place.layout.row_pitch,
        .host_slice_pitch = mapping->place.layout.slice_pitch,
        .to_host = to_host,
        .release = release_mapping,
        .token = mapping,
    };

    mapping->users++;
    return host_transfer_enqueue(request, &transfer);
}

static cl_int check_flags(cl_mem memory, cl_map_flags flags)
{
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION && (flags & ~(CL_MAP_READ | CL_MAP_WRITE)))
        return CL_INVALID_VALUE;
    if (((flags & CL_MAP_READ) && !host_may_read(memory)) ||
        ((flags & WRITING_FLAGS) && !host_may_write(memory)))
        return CL_INVALID_OPERATION;
    return CL_SUCCESS;
}

void *enqueue_map(const struct request *request, struct place place, const size_t box[3],
                  cl_map_flags flags, cl_int *errcode_ret)
{
    cl_int error = check_flags(place.memory, flags);
    if (error)
        return refuse(error, errcode_ret);
    struct mapping *mapping = create_mapping(request->queue->port, place, box, flags);
    if (!mapping)
        return refuse(CL_MAP_FAILURE, errcode_ret);
    if (!add_mapping(mapping)) {
        free_mapping(mapping);
        return refuse(CL_INVALID_OPERATION, errcode_ret);
    }

    void *pointer = mapping->pointer;
    error = enqueue_move(request, mapping, true);
    if (!error)
        return succeed(pointer, errcode_ret);
    mapping = take_mapping(place.memory, pointer);
    if (mapping)
        release_mapping(mapping);
    return refuse(error, errcode_ret);
}

cl_int enqueue_unmap(const struct request *request, cl_mem memory, void *pointer)
{
    struct mapping *mapping = take_mapping(memory, pointer);
    if (!mapping)
        return CL_INVALID_VALUE;
    cl_int error = enqueue_move(request, mapping, false);
    if (!error || !add_mapping(mapping))
        release_mapping(mapping);
    return error;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    LOG_CALL();
    struct request request = {
        command_queue, CL_COMMAND_UNMAP_MEM_OBJECT, num_events_in_wait_list, event_wait_list, event,
        false};

    if (object_is_inherited(command_queue, OBJECT_QUEUE))
        return event_skip_command(command_queue, request.type, event);
    cl_int error = request_check_with(&request, memobj);
    return error ? error : enqueue_unmap(&request, memobj, mapped_ptr);
}
