// SPDX-License-Identifier: MIT
#include "libruntime/opencl/enqueue.h"

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr,
                                    cl_int *errcode_ret)
{
    OBSERVE_CALL();
    struct memory_plan plan = {.context = context,
                               .properties = properties,
                               .type = CL_MEM_OBJECT_BUFFER,
                               .flags = flags,
                               .size = size,
                               .host_ptr = host_ptr};

    cl_int error = memory_check_plan(&plan);
    if (error)
        return refuse(error, errcode_ret);
    if (!size || size > context_max_allocation(context))
        return refuse(CL_INVALID_BUFFER_SIZE, errcode_ret);
    return memory_create(&plan, errcode_ret);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    OBSERVE_CALL();
    return clCreateBufferWithProperties(context, NULL, flags, size, host_ptr, errcode_ret);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                         cl_buffer_create_type buffer_create_type, const void *buffer_create_info,
                         cl_int *errcode_ret)
{
    OBSERVE_CALL();
    const cl_buffer_region *region = buffer_create_info;

    if (!memory_is_buffer(buffer) || buffer->parent)
        return refuse(CL_INVALID_MEM_OBJECT, errcode_ret);
    if (buffer_create_type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return refuse(CL_INVALID_VALUE, errcode_ret);

    struct memory_plan plan = {.context = buffer->context,
                               .type = CL_MEM_OBJECT_BUFFER,
                               .flags = flags,
                               .size = region->size,
                               .parent = buffer,
                               .offset = region->origin};
    cl_int error = memory_check_plan(&plan);
    if (error)
        return refuse(error, errcode_ret);
    if (!region->size)
        return refuse(CL_INVALID_BUFFER_SIZE, errcode_ret);
    if (saturating_add(region->origin, region->size) > buffer->size)
        return refuse(CL_INVALID_VALUE, errcode_ret);
    if (region->origin % BLOCK_ALIGNMENT)
        return refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, errcode_ret);
    return memory_create(&plan, errcode_ret);
}

/* One side of a rectangular transfer, as the application gives it. */
struct rectangle {
    const size_t *origin;
    size_t row_pitch;
    size_t slice_pitch;
};

/* Fills in pitches of zero. False if the arguments describe no box. */
static bool lay_out(struct layout *layout, struct rectangle given, const size_t *region)
{
    if (!given.origin || !region || !region[0] || !region[1] || !region[2])
        return false;
    size_t row_pitch = given.row_pitch ?: region[0];
    size_t rows_size = saturating_multiply(region[1], row_pitch);
    size_t slice_pitch = given.slice_pitch ?: rows_size;
    if (row_pitch < region[0] || slice_pitch < rows_size || slice_pitch % row_pitch)
        return false;
    *layout = (struct layout){0, row_pitch, slice_pitch};
    layout->offset = layout_offset(*layout, given.origin);
    return saturating_add(layout->offset, layout_span(*layout, region)) < SIZE_MAX;
}

static cl_int check_buffer(const struct request *request, cl_mem buffer)
{
    cl_int error = request_check_with(request, buffer);
    return error || memory_is_buffer(buffer) ? error : CL_INVALID_MEM_OBJECT;
}

static bool fits(struct place place, const size_t box[3])
{
    return saturating_add(place.layout.offset, layout_span(place.layout, box)) <=
           place.memory->size;
}

static cl_int transfer_range(const struct request *request, cl_mem buffer, size_t offset,
                             size_t size, const void *ptr)
{
    struct place place = {buffer, linear(offset, size)};
    const size_t box[] = {size, 1, 1};

    cl_int error = check_buffer(request, buffer);
    if (error)
        return error;
    if (!ptr || !fits(place, box))
        return CL_INVALID_VALUE;
    if (!size)
        return enqueue_nothing(request);
    return enqueue_transfer(request, place, ptr, linear(0, size), box,
                            request->type == CL_COMMAND_READ_BUFFER);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *ptr, cl_uint num_events, const cl_event *wait_list,
                           cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue,   CL_COMMAND_READ_BUFFER, num_events, wait_list, event,
                              blocking};
    return transfer_range(&request, buffer, offset, size, ptr);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *ptr, cl_uint num_events,
                            const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue,   CL_COMMAND_WRITE_BUFFER, num_events, wait_list, event,
                              blocking};
    return transfer_range(&request, buffer, offset, size, ptr);
}

static cl_int transfer_rectangle(const struct request *request, cl_mem buffer,
                                 struct rectangle in_buffer, const void *ptr,
                                 struct rectangle in_host, const size_t *region)
{
    struct place place = {.memory = buffer};
    struct layout host;

    cl_int error = check_buffer(request, buffer);
    if (error)
        return error;
    if (!ptr || !lay_out(&place.layout, in_buffer, region) || !fits(place, region) ||
        !lay_out(&host, in_host, region))
        return CL_INVALID_VALUE;
    return enqueue_transfer(request, place, ptr, host, region,
                            request->type == CL_COMMAND_READ_BUFFER_RECT);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *buffer_origin, const size_t *host_origin,
                               const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events,
                               const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue,   CL_COMMAND_READ_BUFFER_RECT, num_events, wait_list, event,
                              blocking};
    struct rectangle from = {buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct rectangle to = {host_origin, host_row_pitch, host_slice_pitch};

    return transfer_rectangle(&request, buffer, from, ptr, to, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *buffer_origin, const size_t *host_origin,
                                const size_t *region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void *ptr, cl_uint num_events,
                                const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue,   CL_COMMAND_WRITE_BUFFER_RECT, num_events, wait_list, event,
                              blocking};
    struct rectangle to = {buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct rectangle from = {host_origin, host_row_pitch, host_slice_pitch};

    return transfer_rectangle(&request, buffer, to, ptr, from, region);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size, cl_uint num_events,
                           const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_COPY_BUFFER, num_events, wait_list, event, false};
    struct place from = {src_buffer, linear(src_offset, size)};
    struct place to = {dst_buffer, linear(dst_offset, size)};
    const size_t box[] = {size, 1, 1};

    cl_int error = check_buffer(&request, src_buffer) ?: check_buffer(&request, dst_buffer);
    if (error)
        return error;
    if (!fits(from, box) || !fits(to, box))
        return CL_INVALID_VALUE;
    return size ? enqueue_copy(&request, to, from, box) : enqueue_nothing(&request);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin,
                               const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch, cl_uint num_events,
                               const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_COPY_BUFFER_RECT, num_events, wait_list, event,
                              false};
    struct rectangle source = {src_origin, src_row_pitch, src_slice_pitch};
    struct rectangle destination = {dst_origin, dst_row_pitch, dst_slice_pitch};
    struct place from = {.memory = src_buffer}, to = {.memory = dst_buffer};

    cl_int error = check_buffer(&request, src_buffer) ?: check_buffer(&request, dst_buffer);
    if (error)
        return error;
    if (!lay_out(&from.layout, source, region) || !fits(from, region) ||
        !lay_out(&to.layout, destination, region) || !fits(to, region))
        return CL_INVALID_VALUE;
    if (src_buffer == dst_buffer && from.layout.row_pitch != to.layout.row_pitch &&
        from.layout.slice_pitch != to.layout.slice_pitch)
        return CL_INVALID_VALUE;
    return enqueue_copy(&request, to, from, region);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint num_events,
                           const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_FILL_BUFFER, num_events, wait_list, event, false};
    struct place place = {buffer, linear(offset, size)};
    const size_t box[] = {size, 1, 1};

    cl_int error = check_buffer(&request, buffer);
    if (error)
        return error;
    if (!pattern_suits(pattern, pattern_size, offset, size) || !fits(place, box))
        return CL_INVALID_VALUE;
    if (!size)
        return enqueue_nothing(&request);
    return enqueue_fill(&request, place, box, pattern, pattern_size);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags map_flags, size_t offset, size_t size, cl_uint num_events,
                         const cl_event *wait_list, cl_event *event, cl_int *errcode_ret)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_MAP_BUFFER, num_events, wait_list, event, blocking};
    struct place place = {buffer, linear(offset, size)};
    const size_t box[] = {size, 1, 1};

    cl_int error = check_buffer(&request, buffer);
    if (error)
        return refuse(error, errcode_ret);
    if (!size || !fits(place, box))
        return refuse(CL_INVALID_VALUE, errcode_ret);
    return enqueue_map(&request, place, box, map_flags, errcode_ret);
}
