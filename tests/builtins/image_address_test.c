// SPDX-License-Identifier: MIT
/*
 * Which texels each kind of image reads and writes. Sizes are no powers of two, and coordinates
 * are short binary fractions, so every result is exact.
 */
#include "tests/builtins/samples.h"
#include "tests/support/device.h"

#include <stdio.h>

#define POINTS     512
#define MAX_TEXELS (5 * 3 * 6)

/* Of the sizes, the first `axes` are filtered. A further one counts layers. */
static const struct shape {
    const char *name;
    cl_mem_object_type type;
    const char *components;
    int axes;
    size_t size[3];
} shapes[] = {
    {"image1d_t", CL_MEM_OBJECT_IMAGE1D, "x", 1, {5, 1, 1}},
    {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, "xy", 1, {5, 3, 1}},
    {"image2d_t", CL_MEM_OBJECT_IMAGE2D, "xy", 2, {5, 3, 1}},
    {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, "xyzw", 2, {5, 3, 6}},
    {"image3d_t", CL_MEM_OBJECT_IMAGE3D, "xyzw", 3, {5, 3, 6}},
};

struct sampler {
    bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
};

/* The image has only red, so its border is opaque. */
static float texels[MAX_TEXELS];
static cl_float4 points[POINTS];
static cl_float4 colours[POINTS];

static const char kernels[] =
    "kernel void sample(read_only Image image, sampler_t sampler, global float4 *points,"
    "                   global float4 *colours) {"
    "    size_t i = get_global_id(0);"
    "    colours[i] = read_imagef(image, sampler, points[i].AT);"
    "}"
    "constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;"
    "kernel void fetch(read_only Image image, global float4 *points, global float4 *colours) {"
    "    size_t i = get_global_id(0);"
    "    colours[i] = convert_float4(read_imageh(image, border, convert_int4(points[i]).AT));"
    "}"
    "kernel void put(write_only Image image, global float4 *points) {"
    "    int4 at = convert_int4(points[get_global_id(0)]);"
    "    write_imageh(image, at.AT, (half4)-get_image_width(image));"
    "}";

static cl_program build_for(const struct shape *shape)
{
    char source[sizeof(kernels) + 64];

    snprintf(source, sizeof(source), "#define Image %s\n#define AT %s\n%s", shape->name,
             shape->components, kernels);
    return build_program(source);
}

static cl_mem create_image(const struct shape *shape)
{
    cl_image_desc description = {
        .image_type = shape->type,
        .image_width = shape->size[0],
        .image_height = shape->size[1],
        .image_depth = shape->size[2],
        .image_array_size = shape->axes < 3 ? shape->size[shape->axes] : 0,
    };

    for (size_t i = 0; i < MAX_TEXELS; i++)
        texels[i] = 1 + i * 37 % 101;
    cl_mem image = clCreateImage(device_context(), CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_R, CL_FLOAT}, &description, texels, NULL);
    ck_assert_ptr_nonnull(image);
    return image;
}

/* Each coordinate is a multiple of `step`, from -spread to 3 * spread of them. Unused ones are
 * zero. */
static void choose_points(const struct shape *shape, float step, int spread)
{
    for (size_t i = 0; i < POINTS; i++)
        for (int axis = 0; axis < 3; axis++)
            points[i].s[axis] =
                shape->size[axis] > 1 ? ((int)(random_bits() % (4 * spread)) - spread) * step : 0;
}

/* Returns -1 for the border. */
static long address(long i, long size, cl_addressing_mode addressing)
{
    long period = addressing == CL_ADDRESS_REPEAT ? size : 2 * size;
    long phase = (i % period + period) % period;

    if (addressing == CL_ADDRESS_CLAMP)
        return i >= 0 && i < size ? i : -1;
    if (addressing == CL_ADDRESS_CLAMP_TO_EDGE)
        return i < 0 ? 0 : i < size ? i : size - 1;
    return phase < size ? phase : period - 1 - phase;
}

/* How much of the texels at `index` along one axis a coordinate takes. */
static double share(const struct shape *shape, struct sampler sampler, int axis, double s,
                    long index)
{
    long size = shape->size[axis];

    if (axis >= shape->axes)
        return index == address(rint(s), size, CL_ADDRESS_CLAMP_TO_EDGE);
    /* On the line between two texels, a mirror decides which is nearer. */
    if (sampler.addressing == CL_ADDRESS_MIRRORED_REPEAT)
        s = fabs(remainder(s, 2));

    double u = sampler.normalized ? s * size : s;
    if (sampler.filter == CL_FILTER_NEAREST)
        return index == address(floor(u), size, sampler.addressing);

    long first = floor(u - 0.5);
    double second_share = u - 0.5 - first;
    return (index == address(first, size, sampler.addressing)) * (1 - second_share) +
           (index == address(first + 1, size, sampler.addressing)) * second_share;
}

static void check_colours(const struct shape *shape, struct sampler sampler)
{
    const size_t *size = shape->size;

    for (size_t i = 0; i < POINTS; i++) {
        const float *at = points[i].s, *found = colours[i].s;
        double red = 0;

        for (size_t t = 0; t < size[0] * size[1] * size[2]; t++)
            red += texels[t] * share(shape, sampler, 0, at[0], t % size[0]) *
                   share(shape, sampler, 1, at[1], t / size[0] % size[1]) *
                   share(shape, sampler, 2, at[2], t / size[0] / size[1]);
        if (found[0] != red || found[1] != 0 || found[2] != 0 || found[3] != 1)
            ck_abort_msg("%s, sampler %d %#x %#x at (%g, %g, %g): (%g, %g, %g, %g), not red %g",
                         shape->name, sampler.normalized, sampler.addressing, sampler.filter, at[0],
                         at[1], at[2], found[0], found[1], found[2], found[3], red);
    }
}

static void sample(cl_program program, cl_mem image, struct sampler settings)
{
    const cl_sampler_properties properties[] = {
        CL_SAMPLER_NORMALIZED_COORDS,
        settings.normalized,
        CL_SAMPLER_ADDRESSING_MODE,
        settings.addressing,
        CL_SAMPLER_FILTER_MODE,
        settings.filter,
        0,
    };
    cl_sampler sampler = clCreateSamplerWithProperties(device_context(), properties, NULL);

    ck_assert_ptr_nonnull(sampler);
    run_kernel(
        program, "sample", POINTS, 0,
        (struct argument[]){HANDLE(image), HANDLE(sampler), BUFFER(points), BUFFER(colours), {0}});
    clReleaseSampler(sampler);
}

START_TEST(every_sampler_picks_its_texels)
{
    static const struct sampler samplers[] = {
        {false, CL_ADDRESS_CLAMP_TO_EDGE, 0}, {false, CL_ADDRESS_CLAMP, 0},
        {true, CL_ADDRESS_CLAMP_TO_EDGE, 0},  {true, CL_ADDRESS_CLAMP, 0},
        {true, CL_ADDRESS_REPEAT, 0},         {true, CL_ADDRESS_MIRRORED_REPEAT, 0},
    };
    const struct shape *shape = &shapes[_i];
    cl_program program = build_for(shape);
    cl_mem image = create_image(shape);

    for (size_t i = 0; i < 2 * COUNT_OF(samplers); i++) {
        struct sampler sampler = samplers[i / 2];

        sampler.filter = i % 2 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
        choose_points(shape, sampler.normalized ? 0.125f : 0.25f, 9);
        sample(program, image, sampler);
        check_colours(shape, sampler);
    }

    choose_points(shape, 1, 2);
    run_kernel(program, "fetch", POINTS, 0,
               (struct argument[]){HANDLE(image), BUFFER(points), BUFFER(colours), {0}});
    check_colours(shape, (struct sampler){false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST});
}
END_TEST

/* OpenCL leaves the colours undefined. We promise that they come from the image. */
START_TEST(wild_coordinates_stay_inside)
{
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e38f, -3e38f, 0x1p31f, -0x1p31f, 0.5f};
    static const cl_addressing_mode modes[] = {
        CL_ADDRESS_NONE,
        CL_ADDRESS_CLAMP_TO_EDGE,
        CL_ADDRESS_REPEAT,
        CL_ADDRESS_MIRRORED_REPEAT,
    };
    cl_program program = build_for(&shapes[_i]);
    cl_mem image = create_image(&shapes[_i]);

    for (size_t i = 0; i < POINTS; i++)
        points[i] = (cl_float4){{wild[i % 8], wild[i / 8 % 8], wild[i / 64], 0}};
    for (size_t m = 0; m < 2 * COUNT_OF(modes); m++) {
        sample(program, image,
               (struct sampler){true, modes[m / 2], m % 2 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST});
        for (size_t i = 0; i < POINTS; i++)
            ck_assert(colours[i].s[0] >= 1 && colours[i].s[0] <= 101);
    }
}
END_TEST

START_TEST(writes_land_inside_or_nowhere)
{
    const struct shape *shape = &shapes[_i];
    const size_t *size = shape->size;
    cl_program program = build_for(shape);
    cl_mem image = create_image(shape);
    size_t count = size[0] * size[1] * size[2];
    float after[MAX_TEXELS];

    choose_points(shape, 1, 2);
    run_kernel(program, "put", count, 0, (struct argument[]){HANDLE(image), BUFFER(points), {0}});
    read_image(image, size, after);
    for (size_t i = 0; i < count; i++) {
        long x = address(points[i].s[0], size[0], CL_ADDRESS_CLAMP);
        long y = address(points[i].s[1], size[1], CL_ADDRESS_CLAMP);
        long z = address(points[i].s[2], size[2], CL_ADDRESS_CLAMP);

        if (x >= 0 && y >= 0 && z >= 0)
            texels[(z * size[1] + y) * size[0] + x] = -(float)size[0];
    }
    ck_assert_mem_eq(after, texels, count * sizeof(float));
}
END_TEST

START_TEST(images_tell_their_size_and_format)
{
    cl_program program = build_program(
        "kernel void run(read_only image3d_t volume, write_only image2d_array_t planes,"
        "                read_only image1d_array_t lines, global int16 *out) {"
        "    *out = (int16)(get_image_dim(volume), get_image_dim(planes), get_image_width(lines),"
        "                   get_image_height(planes), get_image_depth(volume),"
        "                   (int)get_image_array_size(planes), (int)get_image_array_size(lines),"
        "                   get_image_channel_order(volume), get_image_channel_data_type(planes),"
        "                   (int3)0);"
        "}");
    cl_mem volume = create_image(&shapes[4]);
    cl_mem planes = create_image(&shapes[3]);
    cl_mem lines = create_image(&shapes[1]);
    const cl_int wanted[16] = {5, 3, 6, 0, 5, 3, 5, 3, 6, 6, 3, CL_R, CL_FLOAT};
    cl_int out[16] = {0};

    run_kernel(
        program, "run", 1, 1,
        (struct argument[]){HANDLE(volume), HANDLE(planes), HANDLE(lines), BUFFER(out), {0}});
    ck_assert_mem_eq(out, wanted, sizeof(out));
}
END_TEST

START_TEST(a_buffer_image_is_read_and_written)
{
    cl_program program = build_program(
        "kernel void run(read_only image1d_buffer_t from, write_only image1d_buffer_t to) {"
        "    int i = get_global_id(0);"
        "    write_imagei(to, get_image_width(to) - 1 - i, read_imagei(from, i));"
        "}");
    cl_short values[] = {1, -2, 3, -4, 5, -6};
    cl_mem images[2];

    for (int i = 0; i < 2; i++) {
        cl_image_desc description = {
            .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
            .image_width = 3,
            .buffer = clCreateBuffer(device_context(), CL_MEM_COPY_HOST_PTR, sizeof(values), values,
                                     NULL),
        };

        images[i] = clCreateImage(device_context(), 0, &(cl_image_format){CL_RG, CL_SIGNED_INT16},
                                  &description, NULL, NULL);
        ck_assert_ptr_nonnull(images[i]);
    }
    run_kernel(program, "run", 3, 0,
               (struct argument[]){HANDLE(images[0]), HANDLE(images[1]), {0}});
    read_image(images[1], (size_t[]){3, 1, 1}, values);
    static const cl_short reversed[] = {5, -6, 3, -4, 1, -2};
    ck_assert_mem_eq(values, reversed, sizeof(values));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("image addressing");

    add_test(suite, every_sampler_picks_its_texels, COUNT_OF(shapes));
    add_test(suite, wild_coordinates_stay_inside, COUNT_OF(shapes));
    add_test(suite, writes_land_inside_or_nowhere, COUNT_OF(shapes));
    add_test(suite, images_tell_their_size_and_format, 1);
    add_test(suite, a_buffer_image_is_read_and_written, 1);
    return suite;
}
