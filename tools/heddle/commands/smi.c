// SPDX-License-Identifier: MIT
/* `heddle smi`: reads each card's "usage" file in debugfs twice, and shows the difference. */
#include "tools/heddle/commands/smi.h"

#include "qemu-device/guest/protocol/buffer.h"
#include "tools/heddle/commands/inside.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/startup.h"

#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_MICROSECONDS 500000
#define MIB                 1048576.0

static const char *const engines[] = {"drm-engine-compute", "drm-engine-copy-in",
                                      "drm-engine-copy-out"};

/* The file, as paragraphs that each end with a NUL. The first is the card's. */
struct sample {
    struct buffer text;
    double time_ns;
};

static void take_sample(struct sample *sample, const char *path)
{
    struct timespec now;

    if (buffer_append_file(&sample->text, path) < 0)
        die(EXIT_HEDDLE, "cannot read %s: %m", path);
    clock_gettime(CLOCK_MONOTONIC, &now);
    sample->time_ns = (double)now.tv_sec * 1e9 + (double)now.tv_nsec;

    /* An empty paragraph ends the list. */
    buffer_append(&sample->text, "\0", 2);
    for (char *gap = sample->text.data; (gap = strstr(gap, "\n\n")); gap += 2)
        gap[1] = '\0';
}

static const char *next_paragraph(const char *paragraph)
{
    return paragraph + strlen(paragraph) + 1;
}

/* The value runs to the end of its line. */
static const char *value_of(const char *paragraph, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = paragraph; *line; line += *line == '\n') {
        if (strncmp(line, key, length) == 0 && strncmp(line + length, ":\t", 2) == 0)
            return line + length + 2;
        line = strchrnul(line, '\n');
    }
    return "";
}

static uint64_t number_of(const char *paragraph, const char *key)
{
    char *unit;
    uint64_t number = strtoull(value_of(paragraph, key), &unit, 10);

    if (strncmp(unit, " KiB", 4) == 0)
        return number << 10;
    return strncmp(unit, " MiB", 4) == 0 ? number << 20 : number;
}

/* A client that is newer than the sample has an empty paragraph in it. */
static const char *find_client(const struct sample *sample, uint64_t id)
{
    const char *paragraph = next_paragraph(sample->text.data);

    while (*paragraph && number_of(paragraph, "drm-client-id") != id)
        paragraph = next_paragraph(paragraph);
    return paragraph;
}

static void print_loads(const char *before, const char *after, double elapsed_ns)
{
    for (size_t i = 0; i < sizeof(engines) / sizeof(engines[0]); i++) {
        double load =
            (double)(number_of(after, engines[i]) - number_of(before, engines[i])) / elapsed_ns;
        printf(" %7.0f%%", load < 1 ? 100 * load : 100);
    }
}

static void print_process(const char *client)
{
    const char *process = value_of(client, "process");

    printf("  %.*s\n", (int)strcspn(process, "\n"), process);
}

static void print_paging(const char *paragraph)
{
    printf(" %9.1f %9.1f %9" PRIu64 " %7" PRIu64 " %8" PRIu64,
           (double)number_of(paragraph, "heddle-moved-in-bytes") / MIB,
           (double)number_of(paragraph, "heddle-moved-out-bytes") / MIB,
           number_of(paragraph, "heddle-evictions"), number_of(paragraph, "heddle-faults"),
           number_of(paragraph, "heddle-preemptions"));
}

/* These are totals: a client's since it came, and the card's since its driver did. */
static void print_paging_table(const char *card)
{
    printf("  %6s %9s %9s %9s %7s %8s  %s\n", "CLIENT", "IN MiB", "OUT MiB", "EVICTIONS", "FAULTS",
           "PREEMPTS", "PROCESS");
    for (const char *client = next_paragraph(card); *client; client = next_paragraph(client)) {
        printf("  %6" PRIu64, number_of(client, "drm-client-id"));
        print_paging(client);
        print_process(client);
    }
    printf("  %6s", "all");
    print_paging(card);
    putchar('\n');
}

static void print_card(const char *address, const struct sample *before, const struct sample *after)
{
    const char *card = after->text.data, *state = value_of(card, "state");
    double elapsed_ns = after->time_ns - before->time_ns;
    double vram = (double)number_of(card, "vram-size") / MIB;
    double used = vram - (double)number_of(card, "vram-free") / MIB;

    printf("accel%" PRIu64 " at %s: %.*s, %" PRIu64 " compute units, %.0f MiB of VRAM\n",
           number_of(card, "node"), address, (int)strcspn(state, "\n"), state,
           number_of(card, "compute-units"), vram);
    printf("  recoveries: %" PRIu64 " aborts, %" PRIu64 " reloads, %" PRIu64 " resets\n",
           number_of(card, "aborts"), number_of(card, "reloads"), number_of(card, "resets"));
    printf("  %6s %9s %9s %8s %8s %8s  %s\n", "CLIENT", "VRAM MiB", "HOST MiB", "COMPUTE",
           "COPY-IN", "COPY-OUT", "PROCESS");

    for (const char *client = next_paragraph(card); *client; client = next_paragraph(client)) {
        uint64_t id = number_of(client, "drm-client-id");

        printf("  %6" PRIu64 " %9.1f %9.1f", id,
               (double)number_of(client, "drm-resident-vram") / MIB,
               (double)number_of(client, "drm-resident-memory") / MIB);
        print_loads(find_client(before, id), client, elapsed_ns);
        print_process(client);
    }
    printf("  %6s %9.1f %9s", "all", used, "");
    print_loads(before->text.data, card, elapsed_ns);
    putchar('\n');
    print_paging_table(card);
}

int smi_main(int argc, char **argv)
{
    glob_t files;

    if (asks_for_help(argc, argv)) {
        puts("Usage: heddle smi\n\n"
             "Shows each card with its clients, their memory, and the engines' load over half a\n"
             "second; then how much has moved in and out of VRAM for each, with its page faults "
             "and\n"
             "preemptions. Use it within 'heddle run', or after 'heddle up'.");
        return EXIT_SUCCESS;
    }
    if (argc > 1)
        die(EXIT_HEDDLE, "'heddle smi' takes no arguments");
    if (!driver_is_loaded())
        return run_in_kept_guest(argc, argv);
    if (glob("/sys/kernel/debug/accel/*:*/usage", 0, NULL, &files) != 0)
        die(EXIT_HEDDLE, "found no card in /sys/kernel/debug/accel");

    struct sample(*samples)[2] = calloc(files.gl_pathc, sizeof(*samples));
    if (!samples)
        die(EXIT_HEDDLE, "out of memory");
    for (size_t i = 0; i < files.gl_pathc; i++)
        take_sample(&samples[i][0], files.gl_pathv[i]);
    usleep(SAMPLE_MICROSECONDS);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        take_sample(&samples[i][1], files.gl_pathv[i]);
        print_card(basename(dirname(files.gl_pathv[i])), &samples[i][0], &samples[i][1]);
        buffer_free(&samples[i][0].text);
        buffer_free(&samples[i][1].text);
    }
    free(samples);
    globfree(&files);
    return EXIT_SUCCESS;
}
