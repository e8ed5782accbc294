// SPDX-License-Identifier: MIT
#include "compiler/client/answer.h"

#include "compiler/common/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns an errno. */
static int append_contents(struct buffer *answer, int directory, const char *path,
                           const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return EISDIR;
    /* A pipe or a device might never end. */
    if (!S_ISREG(status->st_mode) || status->st_size > PROTOCOL_MAX_SIZE)
        return ENOTSUP;

    int fd = openat(directory, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int error = buffer_read(answer, fd, PROTOCOL_MAX_SIZE) ? 0 : errno;
    close(fd);
    return error;
}

void answer_question(struct compiler_blob question, int directory, struct buffer *answer)
{
    struct cursor cursor = {.rest = question};
    bool wants_contents = cursor_number(&cursor);
    const char *path = cursor_string(&cursor);
    struct stat status = {0};
    int error = fstatat(directory, path, &status, 0) == 0 ? 0 : errno;
    struct file_facts facts = {
        .device = status.st_dev,
        .inode = status.st_ino,
        .size = status.st_size,
        .modified = status.st_mtime,
        .mode = status.st_mode,
        .stat_error = error,
    };

    buffer_extend(answer, sizeof(facts));
    if (wants_contents && !error)
        facts.read_error = append_contents(answer, directory, path, &status);
    if (answer->failed)
        return;
    if (facts.read_error)
        answer->size = sizeof(facts);
    memcpy(answer->data, &facts, sizeof(facts));
}
