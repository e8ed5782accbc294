// SPDX-License-Identifier: MIT
#include "tools/debug/registers.h"

enum {
    BANK_SIZE = HEDDLE_DEBUG_REGISTERS / 2,
    RETURN_ADDRESS = 1,
    STACK_POINTER = 2,
    PC = BANK_SIZE,
    FIRST_FLOAT,
    FIRST_OWN = FIRST_FLOAT + BANK_SIZE,
};

static const char *const own_names[] = {
    "global_x", "global_y", "global_z", "local_x", "local_y",   "local_z",
    "group_x",  "group_y",  "group_z",  "lane",    "warp_mask", "live_mask",
};

const unsigned register_count = FIRST_OWN + sizeof(own_names) / sizeof(own_names[0]);

bool register_read(struct card *card, uint32_t item, unsigned number, uint64_t *value)
{
    if (number >= register_count || !card_has_item(card, item))
        return false;

    const struct heddle_debug_warp *warp = card_warp(card, item);
    const struct heddle_debug_lane *lane = &warp->lanes[item % HEDDLE_WARP_SIZE];
    const __u64 *global = lane->global_id, *local = lane->local_id, *group = card->stop.group_id;
    const uint64_t own[] = {
        global[0],    global[1],  global[2], local[0], local[1],
        local[2],     group[0],   group[1],  group[2], item % HEDDLE_WARP_SIZE,
        warp->active, warp->live,
    };
    _Static_assert(sizeof(own) / sizeof(own[0]) == sizeof(own_names) / sizeof(own_names[0]),
                   "each has a name");

    if (number >= FIRST_OWN)
        *value = own[number - FIRST_OWN];
    else
        *value = number == PC ? lane->pc : lane->registers[number - (number > PC)];
    return true;
}

bool register_write(struct card *card, uint32_t item, unsigned number, uint64_t value)
{
    if (number == PC || number >= FIRST_OWN || !card_has_item(card, item))
        return false;
    card_write_register(card, item, number - (number > PC), value);
    return true;
}

void registers_describe(FILE *xml)
{
    fputs("<target><architecture>riscv:rv64</architecture><osabi>none</osabi>"
          "<feature name='org.gnu.gdb.riscv.cpu'>",
          xml);
    for (unsigned i = 0; i < BANK_SIZE; i++)
        fprintf(xml, "<reg name='x%u' bitsize='64' type='%s'/>", i,
                i == RETURN_ADDRESS  ? "code_ptr"
                : i == STACK_POINTER ? "data_ptr"
                                     : "int");
    fputs("<reg name='pc' bitsize='64' type='code_ptr'/></feature>"
          "<feature name='org.gnu.gdb.riscv.fpu'>",
          xml);
    for (unsigned i = 0; i < BANK_SIZE; i++)
        fprintf(xml, "<reg name='f%u' bitsize='64' type='ieee_double'/>", i);
    fputs("</feature><feature name='heddle.simt'>", xml);
    for (unsigned i = FIRST_OWN; i < register_count; i++)
        fprintf(xml, "<reg name='%s' bitsize='64' type='uint64' group='simt' save-restore='no'/>",
                own_names[i - FIRST_OWN]);
    fputs("</feature></target>", xml);
}
