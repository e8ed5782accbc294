// SPDX-License-Identifier: MIT
/* Commands on images. Each turns texels into a box of bytes, and is then a buffer's command. */
#include "libruntime/opencl/enqueue.h"
#include "libruntime/opencl/image.h"

#include <string.h>

/* A part of an image, in bytes. */
struct window {
    struct place place;
    size_t box[3];
};

/* The application gives a 1-D array's layer as the second coordinate. */
static void to_volume(size_t volume[3], const struct image *image, const size_t coordinates[3])
{
    bool is_1d_array = image->memory.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;

    volume[0] = coordinates[0];
    volume[1] = coordinates[is_1d_array ? 2 : 1];
    volume[2] = coordinates[is_1d_array ? 1 : 2];
}

/* Also checks the request and the image. */
static cl_int open_window(struct window *window, const struct request *request, cl_mem memory,
                          const size_t *origin, const size_t *region)
{
    size_t start[3];

    cl_int error = request_check_with(request, memory);
    if (error)
        return error;
    if (!memory_is_image(memory))
        return CL_INVALID_MEM_OBJECT;
    if (!origin || !region)
        return CL_INVALID_VALUE;

    const struct image_geometry *geometry = &as_image(memory)->geometry;
    to_volume(start, as_image(memory), origin);
    to_volume(window->box, as_image(memory), region);
    for (unsigned i = 0; i < 3; i++)
        if (!window->box[i] || saturating_add(start[i], window->box[i]) > geometry->extent[i])
            return CL_INVALID_VALUE;

    size_t offset = start[0] * geometry->texel_size + start[1] * geometry->row_pitch +
                    start[2] * geometry->slice_pitch;
    window->place = (struct place){memory, {offset, geometry->row_pitch, geometry->slice_pitch}};
    window->box[0] *= geometry->texel_size;
    return CL_SUCCESS;
}

/* A read or a write. The pitches are those of the application's memory; 0 stands for the least. */
static cl_int transfer_image(const struct request *request, cl_mem image, const size_t *origin,
                             const size_t *region, const void *pointer, size_t row_pitch,
                             size_t slice_pitch)
{
    struct window window;

    cl_int error = open_window(&window, request, image, origin, region);
    if (error)
        return error;
    struct layout host = {.row_pitch = row_pitch ?: window.box[0]};
    size_t least_slice = saturating_multiply(host.row_pitch, window.box[1]);
    /* Applications pass all sorts of slice pitches for images that have no slices. */
    bool has_slices = shape_has_slices(as_image(image)->shape);
    host.slice_pitch = slice_pitch && has_slices ? slice_pitch : least_slice;

    if (!pointer || host.row_pitch < window.box[0] || host.slice_pitch < least_slice ||
        layout_span(host, window.box) == SIZE_MAX)
        return CL_INVALID_VALUE;
    return enqueue_transfer(request, window.place, pointer, host, window.box,
                            request->type == CL_COMMAND_READ_IMAGE);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint num_events,
                          const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_READ_IMAGE, num_events, wait_list, event, blocking};
    return transfer_image(&request, image, origin, region, ptr, row_pitch, slice_pitch);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr, cl_uint num_events,
                           const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue,   CL_COMMAND_WRITE_IMAGE, num_events, wait_list, event,
                              blocking};
    return transfer_image(&request, image, origin, region, ptr, input_row_pitch, input_slice_pitch);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *fill_color,
                          const size_t *origin, const size_t *region, cl_uint num_events,
                          const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_FILL_IMAGE, num_events, wait_list, event, false};
    struct window to;
    char texel[MAX_TEXEL_SIZE];

    cl_int error = open_window(&to, &request, image, origin, region);
    if (error)
        return error;
    if (!fill_color)
        return CL_INVALID_VALUE;
    format_encode(as_image(image)->format, fill_color, texel);
    return enqueue_fill(&request, to.place, to.box, texel, as_image(image)->geometry.texel_size);
}

/* Makes a 1-D array's layers into rows, which is how they correspond to another image's. */
static void layers_to_rows(struct window *window)
{
    struct layout *layout = &window->place.layout;

    if (window->place.memory->type != CL_MEM_OBJECT_IMAGE1D_ARRAY)
        return;
    window->box[1] = window->box[2];
    window->box[2] = 1;
    layout->row_pitch = layout->slice_pitch;
    layout->slice_pitch = window->place.memory->size;
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint num_events, const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_COPY_IMAGE, num_events, wait_list, event, false};
    struct window from, to;

    cl_int error = open_window(&from, &request, src_image, src_origin, region);
    if (!error)
        error = open_window(&to, &request, dst_image, dst_origin, region);
    if (error)
        return error;
    if (memcmp(&as_image(src_image)->format, &as_image(dst_image)->format,
               sizeof(cl_image_format)) != 0)
        return CL_IMAGE_FORMAT_MISMATCH;
    layers_to_rows(&from);
    layers_to_rows(&to);
    return enqueue_copy(&request, to.place, from.place, to.box);
}

/* A copy in either direction. In the buffer, the window's rows lie end to end. */
static cl_int copy_with_buffer(const struct request *request, cl_mem image, const size_t *origin,
                               const size_t *region, cl_mem buffer, size_t offset)
{
    struct window window;
    const size_t *box = window.box;

    cl_int error = open_window(&window, request, image, origin, region);
    if (!error)
        error = memory_check(buffer, request->queue->context);
    if (error)
        return error;
    if (!memory_is_buffer(buffer) || image->parent == buffer)
        return CL_INVALID_MEM_OBJECT;
    if (saturating_add(offset, box_size(box)) > buffer->size)
        return CL_INVALID_VALUE;
    struct place packed = {buffer, {offset, box[0], box[0] * box[1]}};
    if (request->type == CL_COMMAND_COPY_IMAGE_TO_BUFFER)
        return enqueue_copy(request, packed, window.place, box);
    return enqueue_copy(request, window.place, packed, box);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem src_image, cl_mem dst_buffer,
                                  const size_t *src_origin, const size_t *region, size_t dst_offset,
                                  cl_uint num_events, const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, num_events, wait_list, event,
                              false};
    return copy_with_buffer(&request, src_image, src_origin, region, dst_buffer, dst_offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_image,
                                  size_t src_offset, const size_t *dst_origin, const size_t *region,
                                  cl_uint num_events, const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, num_events, wait_list, event,
                              false};
    return copy_with_buffer(&request, dst_image, dst_origin, region, src_buffer, src_offset);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch, cl_uint num_events,
                        const cl_event *wait_list, cl_event *event, cl_int *errcode_ret)
{
    OBSERVE_CALL();
    struct request request = {queue, CL_COMMAND_MAP_IMAGE, num_events, wait_list, event, blocking};
    struct window window;

    cl_int error = open_window(&window, &request, image, origin, region);
    if (error)
        return refuse(error, errcode_ret);
    bool has_slices = shape_has_slices(as_image(image)->shape);
    if (!image_row_pitch || (has_slices && !image_slice_pitch))
        return refuse(CL_INVALID_VALUE, errcode_ret);

    *image_row_pitch = window.place.layout.row_pitch;
    if (image_slice_pitch)
        *image_slice_pitch = has_slices ? window.place.layout.slice_pitch : 0;
    return enqueue_map(&request, window.place, window.box, map_flags, errcode_ret);
}
