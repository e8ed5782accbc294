// SPDX-License-Identifier: MIT
#include "qemu-device/timing/occupancy.h"

#include "qemu-device/host/host.h"
#include "qemu-device/isa/decode.h"
#include "uapi/heddle_isa.h"

static unsigned words_of_operands(const struct step *step)
{
    return step->class == ISA_CLASS_DOUBLE || step->class == ISA_CLASS_DOUBLE_DIV ? 2 : 1;
}

/* Going backwards, a value is live from its last use to the step that writes it. */
static unsigned find_peak(const struct trace *trace, bool is_used[TRACE_VALUES])
{
    uint8_t live_words[TRACE_VALUES] = {0};
    unsigned live = 0, peak = 0;

    for (uint32_t i = trace->count; i--;) {
        const struct step *step = &trace->steps[i];
        bool only_moves = step->kind == STEP_FREE || step->kind == STEP_SPILL;
        unsigned words = only_moves ? live_words[step->write] : words_of_operands(step);

        live -= live_words[step->write];
        live_words[step->write] = 0;
        for (unsigned operand = 0; operand < 3; operand++) {
            unsigned value = step->reads[operand];

            if (value != TRACE_NO_VALUE && !live_words[value]) {
                live_words[value] = words;
                live += words;
                is_used[value] |= words != 0;
            }
        }
        if (live > peak)
            peak = live;
    }
    return peak;
}

void occupancy_count_registers(const struct heddle_preset *preset, const struct trace *trace,
                               struct register_use *use)
{
    bool is_used[TRACE_VALUES] = {0};
    unsigned peak = find_peak(trace, is_used);

    *use = (struct register_use){.registers = min_u64(peak, preset->item_registers)};
    for (unsigned slot = TRACE_FIRST_SLOT; slot < TRACE_VALUES && peak > use->registers; slot++) {
        use->is_in_memory[slot] = is_used[slot];
        peak -= is_used[slot];
    }
}

unsigned occupancy_groups(const struct heddle_preset *preset, unsigned warps, unsigned registers,
                          uint32_t local_size)
{
    unsigned lanes = warps * HEDDLE_WARP_SIZE;
    unsigned groups = min_u64(preset->resident_groups, preset->resident_items / lanes);

    if (registers)
        groups = min_u64(groups, preset->registers / (registers * lanes));
    if (local_size)
        groups = min_u64(groups, preset->local_memory / local_size);
    return groups ? groups : 1;
}
