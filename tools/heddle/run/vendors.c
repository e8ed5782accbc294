// SPDX-License-Identifier: MIT
/* An .icd file holds an absolute path, and Heddle's tree may move, so the file is made on use. */
#include "tools/heddle/run/vendors.h"

#include "qemu-device/guest/protocol/buffer.h"
#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/common/cache.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static bool file_holds(const char *path, const char *text)
{
    struct buffer found = {0};
    bool same = buffer_append_file(&found, path) == 0 && found.size == strlen(text) &&
                memcmp(found.data, text, found.size) == 0;

    buffer_free(&found);
    return same;
}

/* By a rename, since other runs may be reading it. */
static bool replace_file(const char *path, const char *text)
{
    char *draft = format("%s.XXXXXX", path);
    int fd = mkstemp(draft);
    bool done = fd >= 0 && dprintf(fd, "%s", text) == (int)strlen(text) && rename(draft, path) == 0;

    if (fd >= 0)
        close(fd);
    if (fd >= 0 && !done)
        unlink(draft);
    free(draft);
    return done;
}

/* Returns the folder that it made in `parent`, or NULL. Some loaders need its closing slash. */
static char *prepare_in(const char *parent, const char *line)
{
    if (!parent || !make_private_folder(parent))
        return NULL;

    char *real = realpath(parent, NULL);
    char *folder = format("%s/%016" PRIx64 "/", real ?: parent, XXH64(line, strlen(line), 0));
    char *file = format("%sheddle.icd", folder);

    if (!file_holds(file, line) && (make_folders(folder, 0700) < 0 || !replace_file(file, line))) {
        free(folder);
        folder = NULL;
    }
    free(file);
    free(real);
    return folder;
}

char *vendors_prepare(void)
{
    char *runtime = stage_require("lib/heddle/libheddle-opencl.so");
    char *line = format("%s\n", runtime);
    char *cached = cache_folder(CACHE_VENDORS);
    /* For a user with no home to write in, as in many containers. */
    char *spare = format(P_tmpdir "/heddle-vendors-%u", geteuid());
    char *folder = prepare_in(cached, line) ?: prepare_in(spare, line);

    if (!folder)
        die(EXIT_HEDDLE, "cannot write an .icd file in %s: %m; set HEDDLE_CACHE_DIR", spare);
    free(spare);
    free(cached);
    free(line);
    free(runtime);
    return folder;
}
