// SPDX-License-Identifier: MIT
#include "tools/prof/log.h"

#include "qemu-device/guest/protocol/buffer.h"
#include "tools/heddle/common/report.h"
#include "tools/prof/sources.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_NAME_SIZE (1U << 20)
#define MAX_BODY_SIZE (1U << 30)

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Millions of spans have a few names between them. */
static const char *shared_name(const char *name)
{
    static void *names;
    char *copy = printable(name), **found = (char **)tsearch(copy, &names, compare_names);

    if (!found)
        die(EXIT_HEDDLE, "out of memory");
    if (*found != copy)
        free(copy);
    return *found;
}

static bool add_entry(struct profile *profile, struct span *span, const char *name)
{
    const struct heddle_log_entry *entry = &span->entry;
    const char *body = name + entry->name_size;
    struct heddle_log_profile launch;

    if (entry->kind < HEDDLE_LOG_PROFILE && entry->end_ns >= entry->start.ns) {
        span->name = shared_name(name);
        profile_add_span(profile, span);
        return true;
    }
    if (entry->kind != HEDDLE_LOG_PROFILE || entry->body_size < sizeof(launch))
        return false;
    memcpy(&launch, body, sizeof(launch));
    return profile_add_launch(profile, name, &launch, body + sizeof(launch),
                              (entry->body_size - sizeof(launch)) /
                                  sizeof(struct heddle_profile_row));
}

/* Returns its size, or 0. */
static size_t read_entry(struct profile *profile, FILE *file, int process, struct buffer *room)
{
    struct span span = {.process = process};

    if (fread(&span.entry, sizeof(span.entry), 1, file) != 1 || !span.entry.name_size ||
        span.entry.name_size > MAX_NAME_SIZE || span.entry.body_size > MAX_BODY_SIZE)
        return 0;
    size_t size = span.entry.name_size + span.entry.body_size;
    char *rest = buffer_reserve(room, size);
    if (fread(rest, size, 1, file) != 1 || rest[span.entry.name_size - 1])
        return 0;
    return add_entry(profile, &span, rest) ? sizeof(span.entry) + size : 0;
}

void profile_read_log(struct profile *profile, const char *path)
{
    int process = (int)strtol(basename(path), NULL, 10);
    struct buffer room = {0};
    FILE *file = fopen(path, "re");
    struct stat status;

    if (!file || stat(path, &status) != 0)
        die(EXIT_HEDDLE, "cannot read %s: %m", path);
    for (size_t done = 0, size; done < (size_t)status.st_size; done += size) {
        size = read_entry(profile, file, process, &room);
        if (!size) {
            report("the profile of process %d is cut short; what came before is used", process);
            break;
        }
    }
    fclose(file);
    buffer_free(&room);
}
