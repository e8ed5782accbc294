// SPDX-License-Identifier: MIT
/* Reading and writing each image format that the device lists, by "Conversion Rules". */
#include "tests/builtins/samples.h"
#include "tests/support/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXELS      512
#define MAX_FORMATS 256

/* In the order of memory, what each channel holds. I is all four, and L all but alpha. */
static const struct {
    cl_channel_order order;
    const char *channels;
} orders[] = {
    {CL_R, "r"},         {CL_A, "a"},         {CL_RG, "rg"},      {CL_RA, "ra"},
    {CL_RGB, "rgb"},     {CL_RGBA, "rgba"},   {CL_BGRA, "bgra"},  {CL_ARGB, "argb"},
    {CL_INTENSITY, "I"}, {CL_LUMINANCE, "L"}, {CL_Rx, "r"},       {CL_RGx, "rg"},
    {CL_RGBx, "rgb"},    {CL_sRGBA, "rgba"},  {CL_sBGRA, "bgra"},
};

static const struct encoding {
    cl_channel_type id;
    enum type_id stored;
    /* What the kernel sees. An integer that it sees as a float is normalised. */
    enum type_id colour;
    /* If all the channels share one stored number, the bits of red, green and blue. */
    int fields[3];
} encodings[] = {
    {CL_SNORM_INT8, CHAR, FLOAT, {0}},
    {CL_SNORM_INT16, SHORT, FLOAT, {0}},
    {CL_UNORM_INT8, UCHAR, FLOAT, {0}},
    {CL_UNORM_INT16, USHORT, FLOAT, {0}},
    {CL_UNORM_SHORT_565, USHORT, FLOAT, {5, 6, 5}},
    {CL_UNORM_SHORT_555, USHORT, FLOAT, {5, 5, 5}},
    {CL_UNORM_INT_101010, UINT, FLOAT, {10, 10, 10}},
    {CL_SIGNED_INT8, CHAR, INT, {0}},
    {CL_SIGNED_INT16, SHORT, INT, {0}},
    {CL_SIGNED_INT32, INT, INT, {0}},
    {CL_UNSIGNED_INT8, UCHAR, UINT, {0}},
    {CL_UNSIGNED_INT16, USHORT, UINT, {0}},
    {CL_UNSIGNED_INT32, UINT, UINT, {0}},
    {CL_HALF_FLOAT, HALF, FLOAT, {0}},
    {CL_FLOAT, FLOAT, FLOAT, {0}},
};

struct format {
    cl_image_format id;
    const char *channels;
    const struct encoding *encoding;
};

static const char source[] =
    "#define KERNELS(T, suffix) \\\n"
    "kernel void read_##T(read_only image1d_t image, global T##4 *colours) { \\\n"
    "    int i = get_global_id(0); colours[i] = read_image##suffix(image, i); } \\\n"
    "kernel void write_##T(write_only image1d_t image, global T##4 *colours) { \\\n"
    "    int i = get_global_id(0); write_image##suffix(image, i, colours[i]); }\n"
    "KERNELS(float, f) KERNELS(int, i) KERNELS(uint, ui)";

static uint8_t texels[TEXELS * 16];
static uint32_t colours[TEXELS * 4];

static struct format describe(cl_image_format id)
{
    struct format format = {.id = id};

    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i].order == id.image_channel_order)
            format.channels = orders[i].channels;
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        if (encodings[i].id == id.image_channel_data_type)
            format.encoding = &encodings[i];
    ck_assert_msg(format.channels && format.encoding, "no reference for format %#x, %#x",
                  id.image_channel_order, id.image_channel_data_type);
    return format;
}

/* The type of one channel as it is stored, which for a packed one is no type of OpenCL C. */
static struct type channel_type(const struct format *format, size_t channel)
{
    struct type type = types[format->encoding->stored];

    if (format->encoding->fields[0])
        type.highest = (1 << format->encoding->fields[channel]) - 1;
    return type;
}

static number stored_channel(const struct format *format, size_t texel, size_t channel)
{
    const struct encoding *encoding = format->encoding;
    const struct type *type = &types[encoding->stored];

    if (!encoding->fields[0])
        return load_number(type, texels, texel * strlen(format->channels) + channel);

    uint32_t bits = load_number(type, texels, texel);
    for (size_t lower = channel + 1; lower < 3; lower++)
        bits >>= encoding->fields[lower];
    return bits % (1u << encoding->fields[channel]);
}

static bool normalised(const struct encoding *encoding)
{
    return encoding->colour == FLOAT && !is_real(&types[encoding->stored]);
}

static bool holds(char channel, int component)
{
    return channel == "rgba"[component] || channel == 'I' || (channel == 'L' && component < 3);
}

/* Alpha, which comes last both in memory and in a colour, stays linear. */
static bool is_srgb(const struct format *format, size_t channel)
{
    cl_channel_order order = format->id.image_channel_order;

    return (order == CL_sRGBA || order == CL_sBGRA) && channel < 3;
}

static number srgb_of(number linear)
{
    number c = fminl(fmaxl(linear, 0), 1);

    return c < 0.0031308L ? 12.92L * c : 1.055L * powl(c, 1 / 2.4L) - 0.055L;
}

static number read_component(const struct format *format, size_t texel, int component)
{
    for (size_t c = 0; format->channels[c]; c++) {
        if (!holds(format->channels[c], component))
            continue;
        number value = stored_channel(format, texel, c);
        return normalised(format->encoding) ? fmaxl(value / channel_type(format, c).highest, -1)
                                            : value;
    }
    return component == 3;
}

static number written_channel(const struct format *format, size_t texel, size_t channel)
{
    struct type type = channel_type(format, channel);
    int component = 0;

    while (!holds(format->channels[channel], component))
        component++;
    number value = load_number(&types[format->encoding->colour], colours, 4 * texel + component);
    if (is_srgb(format, channel))
        return srgb_of(value) * type.highest;
    if (normalised(format->encoding))
        value = (float)(value * type.highest);
    return round_to(&type, value, rintl);
}

static void expect(const struct format *format, number found, number wanted, number tolerance)
{
    if (found != wanted && !(fabsl(found - wanted) <= tolerance) &&
        !(isnan(found) && isnan(wanted)))
        ck_abort_msg("format %#x, %#x: %.10Lg, not %.10Lg", format->id.image_channel_order,
                     format->id.image_channel_data_type, found, wanted);
}

/* Runs read_* or write_* over an image that starts as `texels`, and ends there. */
static void run(cl_program program, const struct format *format, const char *verb)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = TEXELS};
    cl_mem image =
        clCreateImage(device_context(), CL_MEM_COPY_HOST_PTR, &format->id, &shape, texels, NULL);
    char name[16];

    ck_assert_ptr_nonnull(image);
    snprintf(name, sizeof(name), "%s_%s", verb, types[format->encoding->colour].name);
    run_kernel(program, name, TEXELS, 0, (struct argument[]){HANDLE(image), BUFFER(colours), {0}});
    read_image(image, (size_t[]){TEXELS, 1, 1}, texels);
    clReleaseMemObject(image);
}

static void check_reads(cl_program program, const struct format *format)
{
    const struct type *colour = &types[format->encoding->colour];
    static const uint16_t extremes[] = {0, 0xffff, 0x7fff, 0x8000, 0x8001, 0x807f};

    for (size_t i = 0; i < sizeof(texels) / 2; i++)
        store_number(&types[USHORT], texels, i,
                     i < 64 ? extremes[i % COUNT_OF(extremes)] : (uint16_t)random_bits());
    run(program, format, "read");
    for (size_t i = 0; i < COUNT_OF(colours); i++) {
        number found = load_number(colour, colours, i);
        number wanted = read_component(format, i / 4, i % 4);
        bool inexact = normalised(format->encoding) && wanted != rintl(wanted);

        if (is_srgb(format, i % 4))
            expect(format, srgb_of(found), wanted, 0.5 / 255);
        else
            expect(format, found, wanted, inexact ? 1.5 * ulp_at(colour, wanted) : 0);
    }
}

static void check_writes(cl_program program, const struct format *format)
{
    const struct type *colour = &types[format->encoding->colour];
    size_t count;
    struct sample *samples = make_samples((const struct type *[]){colour, NULL, NULL}, &count);

    for (size_t i = 0; i < COUNT_OF(colours); i++)
        store_number(colour, colours, i, samples[i % count].x);
    free(samples);
    run(program, format, "write");
    for (size_t texel = 0; texel < TEXELS; texel++)
        for (size_t c = 0; format->channels[c]; c++)
            expect(format, stored_channel(format, texel, c), written_channel(format, texel, c),
                   is_srgb(format, c) ? 0.6 : 0);
}

static void for_each_format(cl_mem_flags use, void (*check)(cl_program, const struct format *))
{
    cl_program program = build_program(source);
    cl_image_format ids[MAX_FORMATS];
    cl_uint count;

    ck_assert_int_eq(clGetSupportedImageFormats(device_context(), use, CL_MEM_OBJECT_IMAGE1D,
                                                MAX_FORMATS, ids, &count),
                     CL_SUCCESS);
    ck_assert_uint_ge(count, 11); /* as many as OpenCL requires */
    ck_assert_uint_le(count, MAX_FORMATS);
    for (cl_uint i = 0; i < count; i++) {
        struct format format = describe(ids[i]);

        check(program, &format);
    }
    clReleaseProgram(program);
}

START_TEST(every_format_is_read)
{
    for_each_format(CL_MEM_READ_ONLY, check_reads);
}
END_TEST

START_TEST(every_format_is_written)
{
    for_each_format(CL_MEM_WRITE_ONLY, check_writes);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("image formats");

    add_test(suite, every_format_is_read, 1);
    add_test(suite, every_format_is_written, 1);
    return suite;
}
