// SPDX-License-Identifier: MIT
/*
 * Mapping. An object in host memory is mapped where it lies. One in VRAM is copied out, to the
 * memory that the application gave or else to a block that the card can reach, and copied back if
 * written.
 *
 * The application's memory may be a constant table or a file that it only reads. So it is left
 * alone while it is up to date, and if it cannot be written, a block takes its place.
 *
 * An object keeps its open mappings by their pointers, to unmap them, and the rows that are mapped
 * for writing, since no byte may be so twice.
 */
#include "libruntime/core/operations/transfer.h"
#include "libruntime/opencl/enqueue.h"

#include <stdlib.h>

#define WRITING_FLAGS (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)

struct mapping {
    /* Its first byte. Of the mappings at one pointer, the oldest is in the set and lists the rest.
     */
    struct interval key;
    struct list same_pointer;
    struct interval *rows;
    size_t row_count;

    /* The application until it unmaps, and each command that moves the bytes. */
    atomic_uint users;
    cl_mem memory;
    struct view view;
    cl_map_flags flags;
    char *pointer;
    /* The bytes at the pointer are up to date already. */
    bool is_current;
    /* Memory of its own, if it needs any. */
    struct block block;
    size_t capacity;
};

/* Keeping track. Hold the context's lock. */

static void remove_rows(struct mapping *mapping)
{
    while (mapping->row_count)
        intervals_remove(&mapping->memory->written_rows, &mapping->rows[--mapping->row_count]);
    free(mapping->rows);
    mapping->rows = NULL;
}

static bool add_rows(struct mapping *mapping)
{
    const struct view *view = &mapping->view;
    bool is_solid = layout_span(view->layout, view->box) == box_size(view->box);
    size_t count = is_solid ? 1 : view->box[1] * view->box[2];

    mapping->rows = calloc(count, sizeof(*mapping->rows));
    for (size_t i = 0; mapping->rows && i < count; i++, mapping->row_count++) {
        mapping->rows[i] = is_solid ? view_range(view) : view_row(view, i);
        if (!intervals_add(&mapping->memory->written_rows, &mapping->rows[i]))
            break;
    }
    if (mapping->row_count < count)
        remove_rows(mapping);
    return mapping->rows;
}

/* An image has many rows, so they are listed only once there is a second writer. */
static bool add_writer(struct mapping *mapping)
{
    cl_mem memory = mapping->memory;

    if (!memory->lone_writer && !memory->written_rows.tree) {
        memory->lone_writer = mapping;
        return true;
    }
    if (memory->lone_writer && !add_rows(memory->lone_writer))
        return false;
    memory->lone_writer = NULL;
    return add_rows(mapping);
}

static void remove_writer(struct mapping *mapping)
{
    remove_rows(mapping);
    if (mapping->memory->lone_writer == mapping)
        mapping->memory->lone_writer = NULL;
}

static bool add_mapping(struct mapping *mapping)
{
    cl_mem memory = mapping->memory;

    mapping->key = (struct interval){(uintptr_t)mapping->pointer, (uintptr_t)mapping->pointer + 1};
    list_init(&mapping->same_pointer);
    pthread_mutex_lock(&memory->context->lock);
    struct mapping *oldest =
        (struct mapping *)intervals_find(&memory->mappings, mapping->key.start, 1);
    bool is_added = (!(mapping->flags & WRITING_FLAGS) || add_writer(mapping)) &&
                    (oldest || intervals_add(&memory->mappings, &mapping->key));
    if (!is_added)
        remove_writer(mapping);
    else if (oldest)
        list_append(&oldest->same_pointer, &mapping->same_pointer);
    memory->map_count += is_added;
    pthread_mutex_unlock(&memory->context->lock);
    return is_added;
}

/* Takes one whose pointer lies in a range: the newest, so that a map that fails gets its own. */
static struct mapping *take_mapping(cl_mem memory, const void *start, uint64_t size)
{
    pthread_mutex_lock(&memory->context->lock);
    struct mapping *oldest =
        (struct mapping *)intervals_find(&memory->mappings, (uintptr_t)start, size);
    struct mapping *newest =
        oldest ? CONTAINER_OF(oldest->same_pointer.previous, struct mapping, same_pointer) : NULL;
    if (newest) {
        if (newest == oldest)
            intervals_remove(&memory->mappings, &oldest->key);
        list_remove(&newest->same_pointer);
        remove_writer(newest);
        memory->map_count--;
    }
    pthread_mutex_unlock(&memory->context->lock);
    return newest;
}

/* Memory for the bytes. */

static void free_mapping(struct mapping *mapping)
{
    if (mapping)
        block_free(&mapping->block);
    free(mapping);
}

/* Programs map the same object again and again, and fresh pages are costly. */
static void release_mapping(void *token)
{
    struct mapping *mapping = token;

    if (mapping && --mapping->users == 0)
        free_mapping(atomic_exchange(&mapping->memory->spare_mapping, mapping));
}

void mappings_free(cl_mem memory)
{
    while (memory->map_count)
        free_mapping(take_mapping(memory, NULL, UINT64_MAX));
    free_mapping(memory->spare_mapping);
}

static bool can_use_host_ptr(struct mapping *mapping, const char *first, size_t span)
{
    const struct allocation *allocation = mapping->view.allocation;

    if (allocation->host || allocation->is_shared)
        return true;
    /* Behind a user event, a write that is enqueued later may run first. */
    bool is_current = !allocation->may_have_changed && !mapping->memory->context->unset_user_events;
    bool can_use = (is_current && !(mapping->flags & WRITING_FLAGS)) ||
                   (process_can_access(first, true) && process_can_access(first + span - 1, true));
    mapping->is_current = can_use && is_current;
    return can_use;
}

static char *find_room(struct mapping *mapping, struct client *client, size_t offset)
{
    const struct view *view = &mapping->view;
    char *host_ptr = mapping->memory->host_ptr;
    size_t span = layout_span(view->layout, view->box);
    /* The pointer is aligned just as the offset is. */
    size_t lead = offset % BLOCK_ALIGNMENT;

    mapping->is_current = false;
    if (host_ptr && can_use_host_ptr(mapping, host_ptr + offset, span))
        return host_ptr + offset;
    if (view->allocation->host) {
        region_expose(view->allocation->blocks[0].region);
        return view->allocation->host + view->layout.offset;
    }

    for (bool is_last_try = false; mapping->capacity < lead + span;) {
        block_free(&mapping->block);
        if (block_allocate(&mapping->block, client, PLACE_COMMANDS, lead + span))
            mapping->capacity = lead + span;
        else if (!streams_reclaim(&is_last_try))
            return NULL;
    }
    char *mapped = block_map(&mapping->block);
    if (mapped)
        region_expose(mapping->block.region);
    return mapped ? mapped + lead : NULL;
}

static struct mapping *create_mapping(struct client *client, struct place place,
                                      const size_t box[3], cl_map_flags flags)
{
    struct mapping *mapping =
        atomic_exchange(&place.memory->spare_mapping, NULL) ?: calloc(1, sizeof(*mapping));

    if (!mapping)
        return NULL;
    mapping->users = 1;
    mapping->memory = place.memory;
    mapping->view = view_of(place, box);
    mapping->flags = flags;
    mapping->pointer = find_room(mapping, client, place.layout.offset);
    if (mapping->pointer)
        return mapping;
    free_mapping(mapping);
    return NULL;
}

/* Commands. */

static cl_int enqueue_move(const struct request *request, struct mapping *mapping, bool to_host)
{
    bool is_needed =
        to_host ? !(mapping->flags & CL_MAP_WRITE_INVALIDATE_REGION) && !mapping->is_current
                : mapping->flags & WRITING_FLAGS;
    struct transfer transfer = {
        .view = mapping->view,
        .host = is_needed ? mapping->pointer : NULL,
        .host_layout = {0, mapping->view.layout.row_pitch, mapping->view.layout.slice_pitch},
        .to_host = to_host,
        .release = release_mapping,
        .token = mapping,
    };

    mapping->users++;
    return enqueue(request, transfer_create(client_of(request), &transfer));
}

void *enqueue_map(const struct request *request, struct place place, const size_t box[3],
                  cl_map_flags flags, cl_int *errcode_ret)
{
    if (!map_flags_make_sense(flags))
        return refuse(CL_INVALID_VALUE, errcode_ret);
    if (((flags & CL_MAP_READ) && !host_may_read(place.memory)) ||
        ((flags & WRITING_FLAGS) && !host_may_write(place.memory)))
        return refuse(CL_INVALID_OPERATION, errcode_ret);
    struct mapping *mapping = create_mapping(client_of(request), place, box, flags);
    if (!mapping)
        return refuse(CL_MAP_FAILURE, errcode_ret);
    if (!add_mapping(mapping)) {
        free_mapping(mapping);
        return refuse(CL_INVALID_OPERATION, errcode_ret);
    }

    void *pointer = mapping->pointer;
    cl_int error = enqueue_move(request, mapping, true);
    if (!error)
        return succeed(pointer, errcode_ret);
    release_mapping(take_mapping(place.memory, pointer, 1));
    return refuse(error, errcode_ret);
}

cl_int enqueue_unmap(const struct request *request, cl_mem memory, void *pointer)
{
    struct mapping *mapping = take_mapping(memory, pointer, 1);
    if (!mapping)
        return CL_INVALID_VALUE;
    cl_int error = enqueue_move(request, mapping, false);
    if (!error || !add_mapping(mapping))
        release_mapping(mapping);
    return error;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events, const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_UNMAP_MEM_OBJECT, num_events, wait_list, event,
                              false};

    if (object_is_inherited(queue, OBJECT_QUEUE))
        return enqueue_skipped(&request);
    cl_int error = request_check_with(&request, memobj);
    return error ? error : enqueue_unmap(&request, memobj, mapped_ptr);
}
