// SPDX-License-Identifier: MIT
#include "tests/builtins/function.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_REPORTS 3

/* Position 0 is the result. Past the last argument there is no type. */
static const struct type *type_at(const struct call *call, size_t position)
{
    const struct type *type = call->type;

    if (position >= strlen(call->function->signature))
        return NULL;
    switch (call->function->signature[position]) {
    case 'T':
        return type;
    case 'O':
        return call->other;
    case 'S':
        return integer_type(type->size, true);
    case 'U':
        return integer_type(type->size, false);
    case 'W':
        return integer_type(2 * type->size, type->lowest < 0);
    case 'B':
        return call->width > 1 ? integer_type(type->size, true) : &types[INT];
    default:
        return &types[INT];
    }
}

static void expand(FILE *out, const char *text, const struct call *call, const struct type *type)
{
    for (; *text; text++) {
        if (*text == '$')
            fputs(type->name, out);
        else if (*text != '@')
            fputc(*text, out);
        else if (call->width > 1)
            fprintf(out, "%d", call->width);
    }
}

static void write_kernel(FILE *out, const struct call *call, size_t index)
{
    static const char *const parameters[] = {", global $ *xs", ", global $ *ys", ", global $ *zs"};
    static const char *const loads[] = {
        "$@ x = vload@(i, xs);\n",
        "$@ y = vload@(i, ys);\n",
        "$@ z = vload@(i, zs);\n",
    };
    const struct type *result = type_at(call, 0);
    size_t arity = strlen(call->function->signature) - 1;

    ck_assert_uint_le(arity, MAX_ARITY);
    fprintf(out, "kernel void call%zu(global %s *results", index, result->name);
    for (size_t i = 0; i < arity; i++)
        expand(out, parameters[i], call, type_at(call, i + 1));
    fputs(") {\nsize_t i = get_global_id(0);\n", out);
    for (size_t i = 0; i < arity; i++)
        expand(out, loads[i], call, type_at(call, i + 1));
    expand(out, "$@ r;\nr = (", call, result);
    expand(out, call->function->expression, call, result);
    expand(out, ");\nvstore@(r, i, results);\n}\n", call, result);
}

static cl_program build_calls(const struct call *calls, size_t count)
{
    char *source;
    size_t size;
    FILE *out = open_memstream(&source, &size);

    fputs("#define vload(i, p) p[i]\n#define vstore(x, i, p) p[i] = x\n", out);
    for (size_t i = 0; i < count; i++)
        write_kernel(out, &calls[i], i);
    fclose(out);

    cl_program program = build_program(source);
    free(source);
    return program;
}

/* The caller frees the results. */
static void *run_call(cl_program program, const struct call *call, size_t index,
                      const struct sample *samples, size_t count)
{
    struct argument arrays[1 + MAX_ARITY + 1] = {0};
    char name[32];

    for (size_t a = 0; type_at(call, a); a++) {
        const struct type *type = type_at(call, a);

        arrays[a].size = count * type->size;
        arrays[a].data = calloc(count, type->size);
        for (size_t i = 0; a > 0 && i < count; i++) {
            const struct sample *in = &samples[i];

            store_number(type, arrays[a].data, i, a == 1 ? in->x : a == 2 ? in->y : in->z);
        }
    }
    snprintf(name, sizeof(name), "call%zu", index);
    run_kernel(program, name, count / call->width, 0, arrays);
    for (size_t a = 1; a <= MAX_ARITY; a++)
        free(arrays[a].data);
    return arrays[0].data;
}

static number expected(const struct call *call, struct sample in)
{
    const struct function *function = call->function;
    number value = function->unary    ? function->unary(in.x)
                   : function->binary ? function->binary(in.x, in.y)
                                      : function->general(call, in);

    return function->signature[0] == 'B' && call->width > 1 ? -value : value;
}

/* Everything from the first power of two that overflows counts as that power. */
static number limit(const struct type *type, number value)
{
    number overflow = type->highest + ulp_at(type, type->highest);

    return fabsl(value) < overflow ? value : copysignl(overflow, value);
}

static bool close_enough(const struct function *function, const struct type *type, number found,
                         number wanted)
{
    if (isnan(found) || isnan(wanted))
        return isnan(found) && isnan(wanted);
    if (found == wanted)
        return !is_real(type) || function->either_zero || !signbit(found) == !signbit(wanted);
    if (!is_real(type) || isinf(wanted) || (wanted == 0 && function->least_magnitude == 0))
        return false;

    number magnitude = fminl(fmaxl(fabsl(wanted), function->least_magnitude), type->highest);
    number error = fabsl(limit(type, found) - limit(type, wanted)) / ulp_at(type, magnitude);
    return error <= function->ulps[type - &types[HALF]];
}

static void report(const struct call *call, struct sample in, number found, number wanted)
{
    printf("# ");
    expand(stdout, call->function->expression, call, type_at(call, 0));
    printf(" on %s%d (%.13a, %.13a, %.13a) gave %.17Lg, not %.17Lg\n", call->type->name,
           call->width, (double)in.x, (double)in.y, (double)in.z, found, wanted);
    fflush(stdout);
}

static size_t count_wrong(cl_program program, const struct call *call, size_t index)
{
    const struct function *function = call->function;
    const struct type *arguments[] = {type_at(call, 1), type_at(call, 2), type_at(call, 3)};
    const struct type *type = type_at(call, 0);
    size_t count, compared = 0, wrong = 0;
    struct sample *samples = make_samples(arguments, &count);
    void *results = run_call(program, call, index, samples, count);

    for (size_t i = 0; i < count; i++) {
        if (function->defined && !function->defined(call, samples[i]))
            continue;
        number found = load_number(type, results, i);
        number wanted = expected(call, samples[i]);

        compared++;
        if (!close_enough(function, type, found, wanted) && wrong++ < MAX_REPORTS)
            report(call, samples[i], found, wanted);
    }
    free(samples);
    free(results);
    ck_assert_msg(compared > 0, "%s was defined for no sample", function->expression);
    return wrong;
}

void check_calls(const struct call *calls, size_t count)
{
    cl_program program = build_calls(calls, count);
    size_t wrong = 0;

    for (size_t i = 0; i < count; i++)
        wrong += count_wrong(program, &calls[i], i);
    clReleaseProgram(program);
    ck_assert_msg(wrong == 0, "%zu results are wrong", wrong);
}

int vector_width(int turn)
{
    static const int widths[] = {2, 3, 4, 8, 16};

    return widths[turn % COUNT_OF(widths)];
}

void check_function(const struct function *function, enum type_id first, enum type_id last,
                    int turn)
{
    struct call calls[2 * TYPE_COUNT];
    size_t count = 0;

    for (enum type_id id = first; id <= last; id++) {
        if (function->only && !(function->only & 1u << id))
            continue;
        calls[count++] = (struct call){function, &types[id], NULL, 1};
        if (!function->scalar_only)
            calls[count++] = (struct call){function, &types[id], NULL, vector_width(turn + id)};
    }
    check_calls(calls, count);
}

void add_function_tests(Suite *suite, const TTest *test, const struct function *functions,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        TCase *one = tcase_create(functions[i].expression);

        tcase_add_loop_test(one, test, i, i + 1);
        suite_add_tcase(suite, one);
    }
}
