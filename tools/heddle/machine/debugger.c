// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/debugger.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"
#include "tools/heddle/machine/modules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not $TMPDIR: a socket's path must be short, and GDB takes none with a space. */
static char folder[] = P_tmpdir "/heddle-gdb-XXXXXX";
static char *socket_path, *script_path, *symbols_path;

void debugger_clean_up(void)
{
    if (!socket_path)
        return;
    unlink(socket_path);
    unlink(script_path);
    unlink(symbols_path);
    rmdir(folder);
}

const char *debugger_socket(void)
{
    if (!mkdtemp(folder))
        die(EXIT_HEDDLE, "cannot make a folder for GDB's socket: %m");
    socket_path = format("%s/socket", folder);
    script_path = format("%s/attach", folder);
    symbols_path = format("%s/kallsyms", folder);
    atexit(debugger_clean_up);
    return socket_path;
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        die(EXIT_HEDDLE, "cannot write %s: %m", path);
    return file;
}

static void finish(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0)
        die(EXIT_HEDDLE, "cannot write %s: %m", path);
}

static void write_argument(FILE *script, const char *text)
{
    fputc('"', script);
    for (const char *c = text; *c; c++)
        fprintf(script, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    fputs("\", ", script);
}

/* The work is done by tools/bench/gdb_modules.py. */
static void write_script(const struct run_options *options)
{
    char *helper = stage_require("lib/heddle/gdb_modules.py");
    char *vmlinux = stage_require("lib/heddle/guest/%s/symbols/vmlinux", options->kernel);
    struct buffer folders = {0};
    FILE *script = create(script_path);

    fprintf(script, "source %s\npython heddle_attach(", helper);
    write_argument(script, socket_path);
    write_argument(script, vmlinux);
    write_argument(script, symbols_path);
    modules_list_folders(options, &folders);
    for (size_t at = 0; at < folders.size; at += strlen(folders.data + at) + 1)
        write_argument(script, folders.data + at);
    fputs(")\n", script);
    finish(script, script_path);
    buffer_free(&folders);
    free(vmlinux);
    free(helper);
}

void debugger_invite(struct qmp *qmp, const struct run_options *options, const char *symbols,
                     size_t size)
{
    const char *complaint = qmp_call(qmp, "stop", NULL, NULL);
    if (complaint)
        die(EXIT_HEDDLE, "%s", complaint);

    FILE *file = create(symbols_path);
    fwrite(symbols, 1, size, file);
    finish(file, symbols_path);
    write_script(options);
    report("the guest is stopped; attach, and continue it, with: gdb -x %s", script_path);
}

bool debugger_has_continued(struct qmp *qmp)
{
    json_object *status = NULL;

    free(qmp_call(qmp, "query-status", NULL, &status));
    bool running = json_object_get_boolean(json_object_object_get(status, "running"));
    json_object_put(status);
    return running;
}
