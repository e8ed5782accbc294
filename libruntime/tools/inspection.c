// SPDX-License-Identifier: MIT
#include "libruntime/tools/inspection.h"

#include "libruntime/programs/module.h"
#include "libruntime/support/numbers.h"
#include "libruntime/tools/findings.h"
#include "libruntime/tools/log.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define INSTRUCTION_SIZE 4
#define MAX_FINDINGS     1024

/* Leaves the program for the tool, and returns its name there. */
static uint64_t publish(struct module *module)
{
    char name[32];

    pthread_mutex_lock(&module->lock);
    if (!module->published_as) {
        module->published_as = XXH3_64bits(module->file, module->file_size);
        snprintf(name, sizeof(name), HEDDLE_PROGRAM_FILE, (unsigned long long)module->published_as);
        tool_save(name, (struct compiler_blob){module->file, module->file_size});
    }
    uint64_t hash = module->published_as;
    pthread_mutex_unlock(&module->lock);
    return hash;
}

static uint32_t max_rows(const struct command *launch)
{
    if (active_tool == HEDDLE_TOOL_PROFILER)
        return launch->module->binary->code_size / INSTRUCTION_SIZE;
    return active_tool == HEDDLE_TOOL_CHECKER ? MAX_FINDINGS : 0;
}

bool inspection_open(struct inspection *inspection, struct command *launch)
{
    struct heddle_packet_launch *packet = (struct heddle_packet_launch *)launch->packet;
    size_t row_size = active_tool == HEDDLE_TOOL_PROFILER ? sizeof(struct heddle_profile_row)
                                                          : sizeof(struct heddle_finding);

    inspection->memory =
        block_allocate_mapped(&inspection->block, &launch->port->client, PLACE_COMMANDS,
                              sizeof(*inspection->memory) + max_rows(launch) * row_size);
    if (!inspection->memory)
        return false;
    memset(inspection->memory, 0, sizeof(*inspection->memory));
    inspection->memory->program = publish(launch->module);
    packet->tool = active_tool;
    packet->inspection = inspection->block.address;
    packet->max_rows = max_rows(launch);
    return true;
}

void inspection_conclude(const struct inspection *inspection, const struct command *launch)
{
    const struct heddle_inspection *memory = inspection->memory;

    if (!memory)
        return;
    uint32_t row_count = smaller(memory->row_count, max_rows(launch));
    if (active_tool == HEDDLE_TOOL_CHECKER)
        findings_report(launch, memory, row_count);
    else if (active_tool == HEDDLE_TOOL_PROFILER && !launch->trouble)
        log_profile(launch, memory, row_count);
}

void inspection_close(struct inspection *inspection)
{
    block_free(&inspection->block);
}
