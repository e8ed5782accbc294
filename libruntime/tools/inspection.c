// SPDX-License-Identifier: MIT
/* A launch's exchange with the card on a tool's behalf. That is all that the debugger needs. */
#include "libruntime/tools/tool.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* Leaves the program for the tool, and returns its name there. */
static uint64_t publish(struct module *module)
{
    char name[32];

    pthread_mutex_lock(&module->lock);
    if (!module->observer_note) {
        module->observer_note = XXH3_64bits(module->file.data, module->file.size);
        snprintf(name, sizeof(name), HEDDLE_PROGRAM_FILE,
                 (unsigned long long)module->observer_note);
        tool_save(name, module->file);
    }
    uint64_t hash = module->observer_note;
    pthread_mutex_unlock(&module->lock);
    return hash;
}

int inspection_open(struct command *command, enum heddle_tool tool, uint32_t max_rows,
                    size_t row_size)
{
    struct heddle_packet_launch *packet = (struct heddle_packet_launch *)command->packet;
    struct note *note = command->observer_note;

    note->inspection = block_allocate_mapped(&note->block, command->client, PLACE_COMMANDS,
                                             sizeof(*note->inspection) + max_rows * row_size);
    if (!note->inspection)
        return -ENOMEM;
    memset(note->inspection, 0, sizeof(*note->inspection));
    note->inspection->program = publish(((struct launch *)command)->module);
    packet->tool = tool;
    packet->inspection = note->block.address;
    packet->max_rows = max_rows;
    return 0;
}

uint32_t inspection_row_count(const struct command *command)
{
    const struct note *note = command->observer_note;

    return smaller(note->inspection->row_count,
                   ((const struct heddle_packet_launch *)command->packet)->max_rows);
}

void inspection_close(struct command *command)
{
    struct note *note = command->observer_note;

    block_free(&note->block);
    block_free(&note->extents_block);
}

static bool is_launch(struct command *command)
{
    return command->kind == COMMAND_LAUNCH;
}

static int start_debugging(struct command *command)
{
    return inspection_open(command, HEDDLE_TOOL_DEBUGGER, 0, 0);
}

void debugger_install(void)
{
    observer.built = is_launch;
    observer.starting = start_debugging;
}
