// SPDX-License-Identifier: MIT
/* What printf prints, and that it arrives whatever the program has done to its stdout. */
#include "tests/support/device.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static const struct {
    const char *statement, *text;
} calls[] = {
    {"printf(\"%s %.1v3hlf %#v2hhx %ld%%\", \"is\", (float3)(1, 2.5, -3), (uchar2)(10, 255), -1L "
     "<< n)",
     "is 1.0,2.5,-3.0 0xa,0xff -1099511627776%"},
    {"printf(\"%lu %lld %llx %d\", 1ULL << n, -3LL * n, ~0ULL - n, n)",
     "1099511627776 -120 ffffffffffffffd7 40"},
    {"printf(\"%hhd %hu %zu %td %jd\", 216 + n + n, -n, sizeof(n), g - (g + 2), 7L)",
     "40 65496 4 -2 7"},
    {"printf(\"[%-+6d|% 06.1f|%#o|%*.*e|%c]\", n, 2.25f, n, 10, 1, 1e-40f, n)",
     "[+40   | 002.2|050|   1.0e-40|(]"},
    {"printf(\"%v2hf %3v4hd %v2lg %G %a\", (half2)(0.5, -1), (short4)(1, -2, 3, 4), "
     "(double2)(1e100),"
     "       -INFINITY, 0.75)",
     "0.500000,-1.000000   1, -2,  3,  4 1e+100,1e+100 -INF 0x1.8p-1"},
    {"printf(\"%s|%8s|%-4.2s|%s\", g, c + 1, g + 3, n ? \"yes\" : \"no\")",
     "buffer|   uffer|fe  |yes"},
    {"char p[] = {'a', n, 0}; l[0] = 'l', l[1] = 0; printf(\"%d%%%s %v2d %s\", n, p, (int2)1, l)",
     "40%a( 1,1 l"},
    {"char p[2] = {'a', 'b'}; printf(\"%*.*s %.1s\", 3, 2, p, p)", " ab a"},
    {"printf(\"%s \", g); g[0] = 'p'; printf(\"%s\", (char *)g)", "buffer puffer"},
    {"variable[0] = 'V'; printf(\"%s\", variable)", "Variable"},
    {"printf(c); printf(n > 1 ? \" %s %d\" : \"\", g, n)", "buffer buffer 40"},
    {"printf(\"%s %p\", n ? 0 : g, (global void *)(ulong)n)", "(null) 0x28"},
    {"printf(\"%f %y %\", n, n)", "%f %y %"},
};

#define MANY_LINES 20000

static cl_program program;

static FILE *opened(FILE *stream)
{
    ck_assert_ptr_nonnull(stream);
    return stream;
}

static void build(void)
{
    char *source;
    size_t size;
    FILE *text = opened(open_memstream(&source, &size));

    fputs("global char variable[] = \"variable\";"
          "kernel void many(int n) { printf(\"%9d\\n\", n); }"
          "kernel void run(int which, int n, global char *g, constant char *c, local char *l) {",
          text);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        fprintf(text, "if (which == %zu) { %s; }\n", i, calls[i].statement);
    fputs("}", text);
    fclose(text);
    program = build_program(source);
    free(source);
}

/* Runs with the stream as stdout. */
static void print_to(FILE *stream, const char *kernel, size_t items,
                     const struct argument *arguments)
{
    FILE *original = stdout;

    if (!program)
        build();
    stdout = stream;
    run_kernel(program, kernel, items, 0, arguments);
    cl_int error = clFinish(device_queue());
    stdout = original;
    SUCCEEDS(error);
}

static void print_lines(FILE *stream, size_t count)
{
    int n = 7;

    print_to(stream, "many", count, (struct argument[]){VALUE(n), {0}});
}

/* Does not flush, since a program may call _exit(). */
static void check_and_close(FILE *file, const char *expected)
{
    char text[200] = "";

    ck_assert_int_ge(pread(fileno(file), text, sizeof(text) - 1, 0), 0);
    ck_assert_str_eq(text, expected);
    fclose(file);
}

START_TEST(prints_as_c_does)
{
    FILE *file = opened(tmpfile());
    char in_global[] = "buffer", in_constant[] = "buffer";
    int n = 40;

    print_to(file, "run", 1,
             (struct argument[]){
                 VALUE(_i), VALUE(n), BUFFER(in_global), BUFFER(in_constant), LOCAL(2), {0}});
    check_and_close(file, calls[_i].text);
}
END_TEST

START_TEST(follows_buffered_text)
{
    FILE *file = opened(tmpfile());

    ck_assert_int_ge(_i ? fwprintf(file, L"host") : fprintf(file, "host"), 0);
    print_lines(file, 1);
    check_and_close(file, "host        7\n");
}
END_TEST

START_TEST(leaves_stdout_free_to_become_wide)
{
    FILE *file = opened(tmpfile());

    print_lines(file, 1);
    ck_assert_int_eq(fwprintf(file, L"host"), 4);
    fflush(file);
    check_and_close(file, "        7\nhost");
}
END_TEST

START_TEST(prints_while_stdout_is_locked)
{
    FILE *file = opened(tmpfile());

    flockfile(file);
    print_lines(file, 1);
    funlockfile(file);
    check_and_close(file, "        7\n");
}
END_TEST

START_TEST(prints_to_memory)
{
    char text[20] = "";
    FILE *memory = opened(fmemopen(text, sizeof(text), "w"));

    print_lines(memory, 1);
    ck_assert_str_eq(text, "        7\n");
    fclose(memory);
}
END_TEST

static void *count_bytes(void *fd)
{
    char bytes[100];
    size_t total = 0;

    for (ssize_t size; (size = read(*(int *)fd, bytes, sizeof(bytes))) > 0;)
        total += size;
    return (void *)total;
}

START_TEST(waits_for_a_full_pipe)
{
    static char buffer[1 << 18];
    const int buffered = sizeof(buffer) / 2;
    int ends[2];
    pthread_t reader;
    void *total;

    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(fcntl(ends[1], F_SETFL, O_NONBLOCK), 0);
    FILE *stream = opened(fdopen(ends[1], "w"));
    setvbuf(stream, buffer, _IOFBF, sizeof(buffer));
    fprintf(stream, "%*s", buffered, "");
    ck_assert_int_eq(pthread_create(&reader, NULL, count_bytes, &ends[0]), 0);
    print_lines(stream, MANY_LINES);
    fclose(stream);
    pthread_join(reader, &total);
    close(ends[0]);
    ck_assert_uint_eq((size_t)total, buffered + MANY_LINES * strlen("        7\n"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("printf");

    add_test(suite, prints_as_c_does, COUNT_OF(calls));
    add_test(suite, follows_buffered_text, 2);
    add_test(suite, leaves_stdout_free_to_become_wide, 1);
    add_test(suite, prints_while_stdout_is_locked, 1);
    add_test(suite, prints_to_memory, 1);
    add_test(suite, waits_for_a_full_pipe, 1);
    return suite;
}
