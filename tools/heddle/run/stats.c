// SPDX-License-Identifier: MIT
/* Adds up the files of uapi/heddle_stats.h. A guest wrote them, so nothing in them is trusted. */
#include "tools/heddle/run/stats.h"

#include "tools/heddle/common/clock.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/run/watch.h"
#include "tools/present/label.h"
#include "uapi/heddle_stats.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A kernel is named if it has this share of all kernels' time; or, interpreted, this much time. */
#define COSTLY_SHARE       0.02
#define COSTLY_INTERPRETED 10e6

struct summary {
    /* Its first kernel is the sum of all. */
    struct heddle_stats total;
    /* Of struct heddle_kernel_stats. */
    struct buffer kernels;
};

static void add_kernel(struct heddle_kernel_stats *sum, const struct heddle_kernel_stats *kernel)
{
    sum->launches += kernel->launches;
    sum->from_disk += kernel->from_disk;
    sum->translated_ns += kernel->translated_ns;
    sum->waiting_ns += kernel->waiting_ns;
    sum->translating_ns += kernel->translating_ns;
    for (unsigned reason = 0; reason < HEDDLE_REASON_COUNT; reason++)
        sum->interpreted_ns[reason] += kernel->interpreted_ns[reason];
}

static void add_file(struct summary *summary, const char *path)
{
    static struct heddle_stats stats;
    struct heddle_stats *total = &summary->total;
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool is_whole = file >= 0 && read(file, &stats, sizeof(stats)) == sizeof(stats);

    if (file >= 0)
        close(file);
    if (!is_whole)
        return;
    total->builds += stats.builds;
    total->building_ns += stats.building_ns;
    total->copies += stats.copies;
    total->copied_bytes += stats.copied_bytes;
    total->copying_ns += stats.copying_ns;
    for (size_t i = 0; i < HEDDLE_STATS_KERNELS; i++) {
        struct heddle_kernel_stats *kernel = &stats.kernels[i];

        if (!kernel->launches)
            continue;
        kernel->name[sizeof(kernel->name) - 1] = '\0';
        for (char *letter = kernel->name; *letter; letter++)
            *letter = iscntrl((unsigned char)*letter) ? '?' : *letter;
        add_kernel(total->kernels, kernel);
        buffer_append(&summary->kernels, kernel, sizeof(*kernel));
    }
}

static double interpreted_ns(const struct heddle_kernel_stats *kernel)
{
    double ns = 0;

    for (unsigned reason = 0; reason < HEDDLE_REASON_COUNT; reason++)
        ns += (double)kernel->interpreted_ns[reason];
    return ns;
}

static double time_of(const struct heddle_kernel_stats *kernel)
{
    return interpreted_ns(kernel) + (double)kernel->translated_ns + (double)kernel->waiting_ns;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct heddle_kernel_stats *)left)->name,
                  ((const struct heddle_kernel_stats *)right)->name);
}

static int compare_times(const void *left, const void *right)
{
    return (time_of(left) < time_of(right)) - (time_of(left) > time_of(right));
}

/* Leaves one for each name, the dearest first. Returns how many. */
static size_t merge_kernels(struct heddle_kernel_stats *kernels, size_t count)
{
    size_t merged = 0;

    qsort(kernels, count, sizeof(*kernels), compare_names);
    for (size_t i = 0; i < count; i++) {
        if (merged && compare_names(&kernels[merged - 1], &kernels[i]) == 0)
            add_kernel(&kernels[merged - 1], &kernels[i]);
        else
            kernels[merged++] = kernels[i];
    }
    qsort(kernels, merged, sizeof(*kernels), compare_times);
    return merged;
}

static void print_part(const char *name, double ns, double all_ns, const char *detail)
{
    fprintf(stderr, "  %-20s %9s %4.0f%%%s%s\n", name, label_time(ns).text, 100 * ns / all_ns,
            *detail ? "  " : "", detail);
}

static void print_parts(const struct heddle_stats *total, double boot_ns, double all_ns)
{
    const struct heddle_kernel_stats *kernels = total->kernels;
    double rest = all_ns - boot_ns - (double)total->building_ns - (double)total->copying_ns -
                  time_of(kernels);

    report("the run took %s", label_time(all_ns).text);
    print_part("boot", boot_ns, all_ns, "");
    print_part("building", (double)total->building_ns, all_ns,
               label("programs: %llu", total->builds).text);
    print_part("translating", (double)kernels->translating_ns, all_ns,
               label("in the background; launches waited %s; from the cache: %llu",
                     label_time((double)kernels->waiting_ns).text, kernels->from_disk)
                   .text);
    print_part("interpreted kernels", interpreted_ns(kernels), all_ns, "");
    print_part("translated kernels", (double)kernels->translated_ns, all_ns,
               label("launches of both: %llu", kernels->launches).text);
    print_part(
        "copies", (double)total->copying_ns, all_ns,
        label("%s in %llu", label_bytes((double)total->copied_bytes).text, total->copies).text);
    print_part("the rest", rest > 0 ? rest : 0, all_ns, "the program's own work, and its calls");
}

static const char *main_reason(const struct heddle_kernel_stats *kernel)
{
#define DESCRIBE(name, description) description,
    static const char *const descriptions[] = {HEDDLE_REASON_LIST(DESCRIBE)};
#undef DESCRIBE
    unsigned dearest = 0;

    for (unsigned reason = 1; reason < HEDDLE_REASON_COUNT; reason++)
        dearest =
            kernel->interpreted_ns[reason] > kernel->interpreted_ns[dearest] ? reason : dearest;
    return descriptions[dearest];
}

static void print_kernels(const struct heddle_kernel_stats *kernels, size_t count, double all_ns)
{
    fprintf(stderr, "\n  %-28s %8s %11s %11s\n", "kernel", "launches", "translated", "interpreted");
    for (const struct heddle_kernel_stats *kernel = kernels; kernel < kernels + count; kernel++) {
        double interpreted = interpreted_ns(kernel);
        bool is_costly = time_of(kernel) >= COSTLY_SHARE * all_ns;
        bool needs_reason = interpreted >= COSTLY_INTERPRETED ||
                            interpreted >= COSTLY_SHARE * all_ns ||
                            (is_costly && interpreted > (double)kernel->translated_ns);

        if (is_costly || needs_reason)
            fprintf(stderr, "  %-28s %8llu %11s %11s%s%s\n",
                    kernel->name[0] ? kernel->name : "(others)", kernel->launches,
                    label_time((double)kernel->translated_ns).text, label_time(interpreted).text,
                    needs_reason ? "  " : "", needs_reason ? main_reason(kernel) : "");
    }
}

int stats_run(struct run_options *options)
{
    static struct summary summary;
    uint64_t start = clock_now_ns();

    options->boot_ns = mmap(NULL, sizeof(*options->boot_ns), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (options->boot_ns == MAP_FAILED)
        die(EXIT_HEDDLE, "out of memory");
    watch_make_folder();
    watch_start(options, HEDDLE_TOOL_NONE);
    watch_wait();

    uint64_t all_ns = clock_now_ns() - start;
    glob_t files = watch_find_files(HEDDLE_STATS_SUFFIX);
    for (size_t i = 0; i < files.gl_pathc; i++)
        add_file(&summary, files.gl_pathv[i]);
    globfree(&files);

    struct heddle_kernel_stats *kernels = (struct heddle_kernel_stats *)summary.kernels.data;
    print_parts(&summary.total, (double)*options->boot_ns, (double)all_ns);
    if (kernels)
        print_kernels(kernels, merge_kernels(kernels, summary.kernels.size / sizeof(*kernels)),
                      time_of(summary.total.kernels));
    buffer_free(&summary.kernels);
    return watch_end();
}
