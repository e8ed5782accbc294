// SPDX-License-Identifier: MIT
#include "compiler/compiler.h"
#include "tools/debug/session.h"
#include "tools/guest/buffer.h"
#include "tools/guest/path.h"
#include "tools/heddle/report.h"
#include "tools/present/html.h"
#include "uapi/heddle_tools.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void session_list_threads(struct session *session, FILE *xml)
{
    fputs("<threads>", xml);
    for (uint32_t item = 0; item < session->card.stop.items; item++) {
        if (!card_has_item(&session->card, item))
            continue;
        const struct heddle_debug_warp *warp = card_warp(&session->card, item);
        unsigned lane = item % HEDDLE_WARP_SIZE;
        const __u64 *id = warp->lanes[lane].global_id;

        fprintf(xml, "<thread id='%x' name='work-item (%llu, %llu, %llu)'>", item + 1, id[0], id[1],
                id[2]);
        fprintf(xml, "warp %u, lane %u%s</thread>", item / HEDDLE_WARP_SIZE, lane,
                warp->active >> lane & 1 ? "" : ", inactive");
    }
    fputs("</threads>", xml);
}

static struct binary *open_program(const char *path)
{
    struct buffer file = {0};
    struct binary *binary = NULL;
    const char *reason = "it cannot be read";

    if (buffer_append_file(&file, path) == 0)
        binary = binary_open(file.data, file.size, &reason);
    if (!binary)
        report("the program %s has no symbols: %s", path, reason);
    buffer_free(&file);
    return binary;
}

/* GDB tells libraries apart by name alone, so each place that a program lies at gets its own. */
void session_list_libraries(struct session *session, FILE *xml)
{
    char *path =
        format("%s/" HEDDLE_PROGRAM_FILE, session->folder, (unsigned long long)session->program);
    char *alias = format("%s-%lx", path, session->code);
    struct binary *binary = open_program(path);

    fputs("<library-list>", xml);
    if (binary && (link(path, alias) == 0 || errno == EEXIST)) {
        fputs("<library name='", xml);
        html_write_text(xml, alias);
        fprintf(xml, "'><segment address='0x%lx'/></library>",
                session->code - binary->code_offset + binary->first_segment);
    }
    fputs("</library-list>", xml);
    binary_close(binary);
    free(alias);
    free(path);
}
