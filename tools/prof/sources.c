// SPDX-License-Identifier: MIT
#include "tools/prof/sources.h"

#include "qemu-device/guest/protocol/buffer.h"
#include "qemu-device/guest/protocol/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wchar.h>
#include <wctype.h>

#define MAX_SOURCE_SIZE (64 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *printable(const char *text)
{
    char *copy = format("%s", text);

    for (size_t at = 0, size = strlen(copy), length; at < size; at += length) {
        wchar_t letter;

        length = mbrtowc(&letter, copy + at, size - at, &(mbstate_t){0});
        if (length > size - at || (!iswprint(letter) && letter != '\t')) {
            copy[at] = '?';
            length = 1;
        }
    }
    return copy;
}

/* A #line directive can name anything at all. */
static bool read_text(struct buffer *text, const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size <= MAX_SOURCE_SIZE && buffer_append_file(text, path) == 0;
}

static void split_lines(struct source *source, char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    while (*text) {
        char *line = text, *end = text + strcspn(text, "\r\n");

        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        source->lines =
            (char **)grow((void *)source->lines, source->line_count + 1, sizeof(char *));
        source->lines[source->line_count++] = printable(line);
    }
}

/* A source that the application built is in the tool's folder; a header is where it was. */
static void load(struct source *source, const struct profile *profile, const char *file)
{
    char *saved = format("%s/%s", profile->folder, file);
    struct buffer text = {0};

    source->name = printable(file);
    if (read_text(&text, saved) || read_text(&text, file)) {
        buffer_append_string(&text, "");
        split_lines(source, text.data);
    }
    buffer_free(&text);
    free(saved);
}

const struct source *source_of(const struct profile *profile, const char *file)
{
    static const struct source nowhere = {.name = "(no source)"};
    static struct known_source {
        const char *file;
        struct source source;
        struct known_source *next;
    } *known;

    if (!file)
        return &nowhere;
    for (const struct known_source *other = known; other; other = other->next) {
        if (strcmp(other->file, file) == 0)
            return &other->source;
    }
    struct known_source *added = grow(NULL, 1, sizeof(*added));
    *added = (struct known_source){.file = file, .next = known};
    known = added;
    load(&added->source, profile, file);
    return &added->source;
}

const char *source_line(const struct source *source, unsigned number)
{
    return number && number <= source->line_count ? source->lines[number - 1] : "";
}
