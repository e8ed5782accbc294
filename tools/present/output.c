// SPDX-License-Identifier: MIT
#include "tools/present/output.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/common/report.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

void output_write(const char *stem, const char *suffix, const void *subject,
                  void (*write)(FILE *file, const void *subject))
{
    char *path = format("%s.%s", stem, suffix), *draft = format("%s.%d", path, getpid());
    FILE *file = fopen(draft, "wxe");

    if (!file)
        die(EXIT_HEDDLE, "cannot write %s: %m", path);
    write(file, subject);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed || rename(draft, path) != 0) {
        report("cannot write %s: %m", path);
        unlink(draft);
        exit(EXIT_HEDDLE);
    }
    free(draft);
    free(path);
}

void output_check(const char *stem, const char *suffix, int status)
{
    char *path = format("%s.%s", stem, suffix);

    if (access(dirname(path), W_OK) != 0)
        die(status, "cannot write %s.%s: %m", stem, suffix);
    free(path);
}
