// SPDX-License-Identifier: MIT
#include "qemu-device/guest/protocol/path.h"

#include "qemu-device/guest/protocol/protocol.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *format(const char *pattern, ...)
{
    va_list arguments;
    char *text;
    va_start(arguments, pattern);
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    if (length < 0)
        err(EXIT_FAILURE, "cannot allocate a string");
    return text;
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

bool path_is_guests_own(const char *path)
{
    static const char *const folders[] = GUEST_OWN_FOLDERS;

    for (size_t i = 0; i < sizeof(folders) / sizeof(folders[0]); i++) {
        if (path_is_within(path, folders[i]))
            return true;
    }
    return false;
}

int make_folders(const char *path, mode_t mode)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return 0;
    const char *slash = strrchr(path, '/');
    if (errno != ENOENT || !slash || slash == path)
        return -1;

    char *parent = format("%.*s", (int)(slash - path), path);
    int result = make_folders(parent, mode);
    free(parent);
    return result == 0 && (mkdir(path, mode) == 0 || errno == EEXIST) ? 0 : -1;
}
