// SPDX-License-Identifier: MIT
/*
 * A kernel's format never reaches the C library: each conversion is parsed, matched with its
 * argument, and spelled anew. One that is malformed or does not match is printed as it stands.
 */
#include "libruntime/core/operations/printf.h"

#include "libruntime/core/base/numbers.h"
#include "uapi/heddle_printf.h"

#include <ctype.h>
#include <fenv.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the output of one conversion. */
#define MAX_FIELD_WIDTH (1 << 24)
#define MAX_VECTOR_SIZE 16
#define FLAGS           "-+ #0'"
/* Text goes out in whole calls, once this much has gathered. */
#define BATCH_SIZE (64 << 10)

/* Bytes that have yet to be read. */
struct reader {
    const char *next;
    size_t left;
};

struct value {
    struct heddle_printf_value type;
    const char *elements;
};

/* %[flags][width][.precision][vN][length]letter */
struct conversion {
    char flags[sizeof(FLAGS)];
    int width;
    /* Negative if there is none. */
    int precision;
    /* 1 for a scalar. */
    unsigned element_count;
    /* The size of an integer that the length asks for. */
    unsigned integer_size;
    char letter;
};

/* Reading the buffer. */

/* Returns NULL if there are not that many bytes. */
static const char *take(struct reader *reader, size_t size)
{
    const char *bytes = reader->next;

    if (size > reader->left)
        return NULL;
    reader->next += size;
    reader->left -= size;
    return bytes;
}

static bool take_copy(struct reader *reader, void *copy, size_t size)
{
    const char *bytes = take(reader, size);

    if (bytes)
        memcpy(copy, bytes, size);
    return bytes;
}

static bool take_value(struct reader *arguments, struct value *value)
{
    struct heddle_printf_value *type = &value->type;

    if (!take_copy(arguments, type, sizeof(*type)) || !is_power_of_two(type->element_size) ||
        type->element_size > sizeof(__int128) || !type->element_count ||
        (type->element_count > MAX_VECTOR_SIZE && type->kind != HEDDLE_PRINTF_STRING))
        return false;
    value->elements =
        take(arguments, align_up((size_t)type->element_size * type->element_count, 8));
    return value->elements;
}

/*
 * Both the card and the host are little-endian. A long long has 128 bits in OpenCL C, of which
 * other implementations print the low 64.
 */
static uint64_t element_bits(const struct value *value, unsigned index)
{
    uint64_t bits = 0;

    memcpy(&bits, value->elements + (size_t)index * value->type.element_size,
           smaller(value->type.element_size, sizeof(bits)));
    return bits;
}

static double real_of(uint64_t bits, unsigned size)
{
    union {
        uint64_t bits;
        _Float16 half;
        float single;
        double wide;
    } number = {bits};

    return size == 8 ? number.wide : size == 4 ? number.single : (double)number.half;
}

/* Returns NULL unless the string ends, or reaches a precision that is not negative, in time. */
static const char *whole_string(const char *string, size_t room, int precision)
{
    return (size_t)precision <= room || memchr(string, 0, room) ? string : NULL;
}

static const char *string_at(const struct printf_strings *strings, uint64_t address, int precision)
{
    uint64_t offset = address - strings->address;

    if (offset >= strings->size)
        return NULL;
    return whole_string(strings->image + offset, strings->size - offset, precision);
}

static const char *string_of(const struct value *value, const struct printf_strings *strings,
                             int precision)
{
    if (value->type.kind == HEDDLE_PRINTF_STRING)
        return whole_string(value->elements, value->type.element_count, precision);
    uint64_t address = element_bits(value, 0);
    return address ? string_at(strings, address, precision) : "(null)";
}

/* Parsing a conversion. Each function moves *text past what it has read. */

static bool skip(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool is_there = !strncmp(*text, prefix, length);

    if (is_there)
        *text += length;
    return is_there;
}

static int parse_digits(const char **text)
{
    int number = 0;

    for (; isdigit((unsigned char)**text); ++*text)
        number = smaller(number * 10 + (**text - '0'), MAX_FIELD_WIDTH);
    return number;
}

/* A width or a precision; a star takes it from an argument, as in C. */
static int parse_field(const char **text, struct reader *arguments)
{
    struct value value;

    if (!skip(text, "*"))
        return parse_digits(text);
    int64_t number = take_value(arguments, &value) ? (int32_t)element_bits(&value, 0) : 0;
    int magnitude = smaller(llabs(number), MAX_FIELD_WIDTH);
    return number < 0 ? -magnitude : magnitude;
}

static unsigned parse_length(const char **text, bool is_vector)
{
    static const struct {
        const char *spelling;
        unsigned size;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8},
                   {"L", 8},  {"j", 8},  {"z", 8}, {"t", 8}};

    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        if (skip(text, lengths[i].spelling))
            return lengths[i].size;
    /* A vector's elements are not promoted, so with no length they keep their own size. */
    return is_vector ? 8 : 4;
}

static struct conversion parse_conversion(const char **text, struct reader *arguments)
{
    struct conversion conversion = {0};

    for (; **text && strchr(FLAGS, **text); ++*text)
        if (!strchr(conversion.flags, **text))
            conversion.flags[strlen(conversion.flags)] = **text;
    conversion.width = parse_field(text, arguments);
    conversion.precision = skip(text, ".") ? parse_field(text, arguments) : -1;
    conversion.element_count = skip(text, "v") ? parse_digits(text) : 1;
    conversion.integer_size = parse_length(text, conversion.element_count > 1);
    conversion.letter = **text;
    if (conversion.letter)
        ++*text;
    return conversion;
}

/* Printing. */

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static bool matches(const struct conversion *conversion, const struct heddle_printf_value *type)
{
    if (type->kind == HEDDLE_PRINTF_STRING)
        return conversion->letter == 's';
    if (conversion->element_count != type->element_count)
        return false;
    if (type->kind == HEDDLE_PRINTF_FLOAT)
        return type->element_size > 1 && is_one_of(conversion->letter, "fFeEgGaA");
    return is_one_of(conversion->letter, type->element_count > 1 ? "diouxX" : "diouxXcsp");
}

static void print_element(FILE *out, const struct conversion *conversion, uint64_t bits,
                          unsigned size, const char *string)
{
    char letter = conversion->letter;
    int width = conversion->width, precision = conversion->precision;
    unsigned unused_bits = 64 - 8 * smaller(size, conversion->integer_size);
    char format[sizeof(FLAGS) + sizeof("%*.*lld")];

    snprintf(format, sizeof(format), "%%%s*.*%s%c", conversion->flags,
             is_one_of(letter, "diouxX") ? "ll" : "", letter);
    if (is_one_of(letter, "di"))
        fprintf(out, format, width, precision, (long long)(bits << unused_bits) >> unused_bits);
    else if (is_one_of(letter, "ouxX"))
        fprintf(out, format, width, precision,
                (unsigned long long)(bits << unused_bits) >> unused_bits);
    else if (letter == 'c')
        fprintf(out, format, width, -1, (unsigned char)bits);
    else if (letter == 's')
        fprintf(out, format, width, precision, string);
    else if (letter == 'p')
        fprintf(out, format, width, -1, (void *)bits);
    else
        fprintf(out, format, width, precision, real_of(bits, size));
}

static bool print_conversion(FILE *out, const struct conversion *conversion,
                             struct reader *arguments, const struct printf_strings *strings)
{
    struct value value;

    if (conversion->letter == '%') {
        fputc('%', out);
        return true;
    }
    if (!take_value(arguments, &value) || !matches(conversion, &value.type))
        return false;
    const char *string = "";
    if (conversion->letter == 's')
        string = string_of(&value, strings, conversion->precision);
    if (!string)
        return false;

    unsigned count = conversion->letter == 's' ? 1 : value.type.element_count;
    for (unsigned i = 0; i < count; i++) {
        if (i)
            fputc(',', out);
        print_element(out, conversion, element_bits(&value, i), value.type.element_size, string);
    }
    return true;
}

static void print_call(FILE *out, const char *format, struct reader arguments,
                       const struct printf_strings *strings)
{
    for (const char *percent; (percent = strchr(format, '%'));) {
        fwrite(format, 1, percent - format, out);
        format = percent + 1;
        struct conversion conversion = parse_conversion(&format, &arguments);
        if (!print_conversion(out, &conversion, &arguments, strings))
            fwrite(percent, 1, format - percent, out);
    }
    fputs(format, out);
}

/* Returns false if the next entry is not whole. */
static bool print_entry(FILE *out, struct reader *entries, const struct printf_strings *strings)
{
    struct heddle_printf_entry entry;
    struct value copied_format;
    const char *format = NULL;

    if (!take_copy(entries, &entry, sizeof(entry)) || entry.size < sizeof(entry))
        return false;
    size_t size = entry.size - sizeof(entry);
    struct reader arguments = {take(entries, size), size};
    if (!arguments.next)
        return false;
    if (entry.format)
        format = string_at(strings, entry.format, -1);
    else if (take_value(&arguments, &copied_format))
        format = string_of(&copied_format, strings, -1);
    if (format)
        print_call(out, format, arguments, strings);
    return format;
}

/* Returns NULL, or why some output is missing. */
static const char *print_entries(struct reader entries, const struct printf_strings *strings)
{
    const char *loss = NULL;

    while (entries.left && !loss) {
        char *text = NULL;
        size_t size = 0;
        FILE *batch = open_memstream(&text, &size);
        if (!batch)
            return "the host is out of memory";
        while (entries.left && !loss && ftell(batch) < BATCH_SIZE)
            if (!print_entry(batch, &entries, strings))
                loss = "a call was cut short or overwritten";
        if (fclose(batch) || !text)
            loss = "the host is out of memory";
        else if (!output_write(stdout, text, size))
            loss = "stdout cannot be written";
        free(text);
    }
    return loss;
}

/* The application's decimal comma, rounding mode or flushing of subnormals is not the kernel's. */
static const char *print_neutrally(struct reader entries, const struct printf_strings *strings)
{
    locale_t neutral = newlocale(LC_ALL_MASK, "C", NULL), locale = uselocale(neutral);
    fenv_t environment;

    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    const char *loss = print_entries(entries, strings);
    fesetenv(&environment);
    uselocale(locale);
    freelocale(neutral);
    return loss;
}

const char *printf_buffer_drain(void *buffer, size_t size, const struct printf_strings *strings)
{
    struct heddle_printf_buffer *header = buffer;
    uint64_t used = __atomic_load_n(&header->used, __ATOMIC_RELAXED);
    struct reader entries = {(char *)(header + 1), smaller(used, size - sizeof(*header))};

    const char *loss = entries.left ? print_neutrally(entries, strings) : NULL;
    /* If a later kernel faults in the middle of a call, it must not find an old entry there. */
    memset(header + 1, 0, entries.left);

    return used > entries.left ? "the buffer is full" : loss;
}
