// SPDX-License-Identifier: MIT
#include "tests/driver/system.h"

#include "tests/driver/fixture.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int try_write_file(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY);
    if (fd < 0)
        return errno;
    int error = write(fd, text, strlen(text)) < 0 ? errno : 0;
    close(fd);
    return error;
}

void set(const char *path, const char *value)
{
    ck_assert_msg(try_write_file(path, value) == 0, "%s: %s", path, strerror(errno));
}

void restore_timeouts(void)
{
    set(PROGRESS_TIMEOUT, "60000");
    set(SHARED_TIMEOUT, "600000");
    set(REQUEST_TIMEOUT, "20000");
}

static const char *read_text(FILE *file)
{
    static char text[1 << 16];

    text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
    return text;
}

const char *get(const char *path)
{
    FILE *file = fopen(path, "re");

    ck_assert_msg(file, "%s: %s", path, strerror(errno));
    const char *text = read_text(file);
    fclose(file);
    return text;
}

const char *heddle(const char *arguments)
{
    char command[128];

    snprintf(command, sizeof(command), "\"$HEDDLE_STAGE/bin/heddle\" %s 2>&1", arguments);
    ck_assert_msg(getenv("HEDDLE_STAGE"), "set HEDDLE_STAGE to the build folder");
    FILE *output = popen(command, "re");
    ck_assert_ptr_nonnull(output);
    const char *text = read_text(output);
    ck_assert_msg(pclose(output) == 0, "heddle %s: %s", arguments, text);
    return text;
}

const char *fdinfo(const struct client *owner)
{
    char path[64];

    snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", owner->fd);
    return get(path);
}

uint64_t usage(const struct client *owner, const char *key)
{
    const char *text = fdinfo(owner);
    char *unit;

    assert_contains(text, key);
    uint64_t number = strtoull(strstr(text, key) + strlen(key), &unit, 10);
    if (strncmp(unit, " KiB", 4) == 0)
        return number << 10;
    return strncmp(unit, " MiB", 4) == 0 ? number << 20 : number;
}

void assert_contains(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part), "no '%s' in: %.1500s", part, text);
}

void await_text(const char *path, const char *part)
{
    while (access(path, F_OK) != 0 || !strstr(get(path), part))
        usleep(20000);
}

const char *unbind_second_card(void)
{
    static char path[PATH_MAX];

    ck_assert_ptr_nonnull(realpath(SECOND_CARD, path));
    const char *address = basename(path);
    set(PCI_DRIVER "unbind", address);
    return address;
}

void rebind_second_card(const char *address)
{
    /* The card gets its old node only once the last file on that is closed. */
    close_everything();
    set(PCI_DRIVER "bind", address);

    struct client reborn = client_open(1);
    assert_works(&reborn);
}
