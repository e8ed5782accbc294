// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/debugger.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not $TMPDIR: a socket's path must be short, and GDB takes none with a space. */
static char folder[] = P_tmpdir "/heddle-gdb-XXXXXX";
static char *socket_path, *script_path;

void debugger_clean_up(void)
{
    if (!socket_path)
        return;
    unlink(socket_path);
    unlink(script_path);
    rmdir(folder);
}

const char *debugger_socket(void)
{
    if (!mkdtemp(folder))
        die(EXIT_HEDDLE, "cannot make a folder for GDB's socket: %m");
    socket_path = format("%s/socket", folder);
    script_path = format("%s/attach", folder);
    atexit(debugger_clean_up);
    return socket_path;
}

static void write_file_command(FILE *script, const char *command, const char *kernel,
                               const char *file)
{
    char *path = stage_require("lib/heddle/guest/%s/symbols/%s", kernel, file);

    fprintf(script, "%s \"", command);
    for (const char *c = path; *c; c++)
        fprintf(script, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    fputc('"', script);
    free(path);
}

/* The text is the guest's, and GDB runs on the host: only plain names and numbers get through. */
static void write_sections(FILE *script, const char *sections, size_t size)
{
    char *text = format("%.*s", (int)size, sections), *rest = text;

    for (char *line; (line = strsep(&rest, "\n"));) {
        size_t length = strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789._");

        if (length && line[length] == ' ')
            fprintf(script, " -s %.*s %#llx", (int)length, line, strtoull(line + length, NULL, 16));
    }
    fputc('\n', script);
    free(text);
}

void debugger_invite(struct qmp *qmp, const struct run_options *options, const char *sections,
                     size_t size)
{
    const char *complaint = qmp_call(qmp, "stop", NULL, NULL);
    if (complaint)
        die(EXIT_HEDDLE, "%s", complaint);

    FILE *script = fopen(script_path, "we");
    if (!script)
        die(EXIT_HEDDLE, "cannot write %s: %m", script_path);
    write_file_command(script, "file", options->kernel, "vmlinux");
    fputc('\n', script);
    if (size) {
        write_file_command(script, "add-symbol-file", options->kernel, "heddle.ko");
        write_sections(script, sections, size);
    }
    fprintf(script, "target remote %s\n", socket_path);
    if (fclose(script) != 0)
        die(EXIT_HEDDLE, "cannot write %s: %m", script_path);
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
