// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/modules.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/common/cache.h"
#include "tools/heddle/common/stage.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <glob.h>
#include <inttypes.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct trace_frame {
    char *function;
    char *module;
    uint64_t offset;
    uint64_t size; /* up to the next symbol, so with any padding */
};

/* Takes over `folder`. A class of one letter is the escape that GDB's Python shares with glob(). */
static void add_folder(struct buffer *patterns, char *folder, const char *tail)
{
    for (const char *letter = folder; letter && *letter; letter++) {
        bool is_special = strchr("*?[", *letter);

        buffer_append(patterns, "[", is_special);
        buffer_append(patterns, letter, 1);
        buffer_append(patterns, "]", is_special);
    }
    if (folder)
        buffer_append_string(patterns, tail);
    free(folder);
}

void modules_list_folders(const struct run_options *options, struct buffer *patterns)
{
    char *symbols = format("lib/heddle/guest/%s/symbols", options->kernel);

    /* One's own driver may be a changed copy of Heddle's, with the same name. */
    if (!options->no_driver)
        add_folder(patterns, stage_path(symbols), "/");
    add_folder(patterns, getcwd(NULL, 0), "/");
    add_folder(patterns, cache_folder(CACHE_MODULES), "/");
    add_folder(patterns, getcwd(NULL, 0), "/*/");
    if (options->no_driver)
        add_folder(patterns, stage_path(symbols), "/");
    free(symbols);
}

/* A frame after "? " is only a stale word on the stack. */
static bool parse_frame(const char *message, struct trace_frame *frame)
{
    regmatch_t parts[5];
    regex_t pattern;

    if (!strstr(message, "+0x") || strncmp(message, " ? ", 3) == 0 ||
        regcomp(&pattern, "([[:alnum:]_.]+)\\+0x([0-9a-f]+)/0x([0-9a-f]+) \\[([[:alnum:]_]+)",
                REG_EXTENDED) != 0)
        return false;
    bool found = regexec(&pattern, message, 5, parts, 0) == 0;
    regfree(&pattern);
    if (!found)
        return false;
    frame->function = format("%.*s", parts[1].rm_eo - parts[1].rm_so, message + parts[1].rm_so);
    frame->module = format("%.*s", parts[4].rm_eo - parts[4].rm_so, message + parts[4].rm_so);
    frame->offset = strtoull(message + parts[2].rm_so, NULL, 16);
    frame->size = strtoull(message + parts[3].rm_so, NULL, 16);
    /* Any other is a return address, which may belong to the line after the call. */
    if (frame->offset && !strstr(message, "RIP: ") && !strstr(message, "WARNING: "))
        frame->offset--;
    return true;
}

/* Static functions may share a name, so take the one whose size fits best. 0 if none fits. */
static Dwarf_Addr find_address(Dwfl_Module *module, const struct trace_frame *frame)
{
    Dwarf_Addr found = 0;
    uint64_t largest = frame->offset;

    for (int i = 0; i < dwfl_module_getsymtab(module); i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);

        if (name && strcmp(name, frame->function) == 0 && symbol.st_size > largest &&
            symbol.st_size <= frame->size) {
            largest = symbol.st_size;
            found = start + frame->offset;
        }
    }
    return found;
}

/* Modules are often built from links to their sources, which this sees through. */
static char *describe_line(Dwarf_Die *unit, const char *file, uint64_t line)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    char *whole = file[0] == '/' || !folder ? format("%s", file) : format("%s/%s", folder, file);
    char *path = realpath(whole, NULL), *here = getcwd(NULL, 0);
    const char *name = path ?: whole;

    if (path && here && here[1] && strlen(path) > strlen(here) && path_is_within(path, here))
        name += strlen(here) + 1;
    else if (!path || strstr(path, "/include/"))
        name = basename(name);

    char *text = format("%s:%" PRIu64, name, line);
    free(here);
    free(path);
    free(whole);
    return text;
}

static void add_line(struct source_lines *lines, Dwarf_Die *unit, const char *file, uint64_t line)
{
    if (!file)
        return;

    char *text = describe_line(unit, file, line), *before = lines->all;
    lines->all = before ? format("%s, inlined at %s", before, text) : format("%s", text);
    free(before);
    if (!lines->place || strstr(lines->place, ".h:")) {
        free(lines->place);
        lines->place = text;
    } else {
        free(text);
    }
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

/* Adds the calls that were inlined at an address within a scope, the innermost first. */
static void add_calls(struct source_lines *lines, Dwarf_Die *unit, Dwarf_Die *scope,
                      Dwarf_Addr address)
{
    Dwarf_Files *files;
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            add_calls(lines, unit, &child, address);
            break;
        }
    }
    if (dwarf_tag(scope) == DW_TAG_inlined_subroutine && dwarf_getsrcfiles(unit, &files, NULL) == 0)
        add_line(lines, unit, dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL),
                 number_of(scope, DW_AT_call_line));
}

/* The default would ask servers for a module that was built without -g. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *file, const char *link, GElf_Word crc, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc,
        (void)found;
    return -1;
}

static void read_lines(const char *path, const struct trace_frame *frame,
                       struct source_lines *lines)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;

    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return;

    Dwfl *dwfl = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_offline(dwfl, frame->module, path, -1);
    dwfl_report_end(dwfl, NULL, NULL);

    Dwarf_Addr address = module ? find_address(module, frame) : 0, bias;
    Dwarf_Die *unit = address ? dwfl_module_addrdie(module, address, &bias) : NULL;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    int number;
    if (line && dwarf_lineno(line, &number) == 0) {
        add_line(lines, unit, dwarf_linesrc(line, NULL, NULL), number);
        add_calls(lines, unit, unit, address - bias);
    }
    dwfl_end(dwfl);
}

/* The kernel spells each '-' of a file's name as '_'. */
static void look_in(const char *folder, const struct trace_frame *frame, struct source_lines *lines)
{
    struct buffer pattern = {0};
    glob_t files = {0};

    buffer_append(&pattern, folder, strlen(folder));
    for (const char *letter = frame->module; *letter; letter++)
        buffer_append(&pattern, *letter == '_' ? "[-_]" : letter, *letter == '_' ? 4 : 1);
    buffer_append_string(&pattern, ".ko");
    glob(pattern.data, GLOB_NOESCAPE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc && !lines->all; i++)
        read_lines(files.gl_pathv[i], frame, lines);
    globfree(&files);
    buffer_free(&pattern);
}

bool modules_find_lines(const struct run_options *options, const char *message,
                        struct source_lines *lines)
{
    struct buffer folders = {0};
    struct trace_frame frame;

    *lines = (struct source_lines){0};
    if (!parse_frame(message, &frame))
        return false;
    modules_list_folders(options, &folders);
    for (size_t at = 0; at < folders.size && !lines->all; at += strlen(folders.data + at) + 1)
        look_in(folders.data + at, &frame, lines);
    buffer_free(&folders);
    free(frame.function);
    free(frame.module);
    return lines->all;
}
