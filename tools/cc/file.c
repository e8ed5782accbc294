// SPDX-License-Identifier: MIT
#include "tools/cc/file.h"

#include "tools/heddle/common/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_SIZE (1U << 30)
#define FIRST_SIZE    (64U << 10)

struct compiler_blob file_read(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        die(EXIT_FAILURE, "cannot read %s: %m", path);
    char *data = NULL;
    size_t size = 0;
    for (size_t capacity = FIRST_SIZE; !feof(file); capacity *= 2) {
        if (capacity > MAX_FILE_SIZE)
            die(EXIT_FAILURE, "cannot read %s: it is 1 GiB or larger", path);
        char *larger = realloc(data, capacity);
        if (!larger)
            die(EXIT_FAILURE, "cannot read %s: %m", path);
        data = larger;
        size += fread(data + size, 1, capacity - size, file);
        if (ferror(file))
            die(EXIT_FAILURE, "cannot read %s: %m", path);
    }
    if (file != stdin)
        fclose(file);
    return (struct compiler_blob){data, size};
}

void file_write(const char *path, struct compiler_blob contents)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "wb");
    if (!file || fwrite(contents.data, 1, contents.size, file) != contents.size ||
        fclose(file) != 0)
        die(EXIT_FAILURE, "cannot write %s: %m", path);
}
