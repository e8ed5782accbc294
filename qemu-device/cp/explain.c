// SPDX-License-Identifier: MIT
#include "qemu-device/cp/explain.h"

#include <stdio.h>

_Static_assert(HEDDLE_CP_MAX_COMPLAINT < HEDDLE_MAX_COMPLAINT, "the host takes all of it");

static void describe(const struct core_crash *crash, char *text, size_t size)
{
    switch (crash->cause) {
    case CRASH_FETCH:
        snprintf(text, size, "code must be at a multiple of 4 in SRAM, below 0x%x",
                 HEDDLE_SRAM_SIZE);
        break;
    case CRASH_INSTRUCTION:
        snprintf(text, size, "0x%08" PRIx64 " is no RV64IM instruction%s", crash->value,
                 crash->value ? "" : "; was the image's payload copied to SRAM?");
        break;
    case CRASH_LOAD:
        snprintf(text, size,
                 "its %u-byte load from 0x%" PRIx64
                 " is misaligned, or of neither SRAM nor a whole readable register",
                 crash->size, crash->address);
        break;
    case CRASH_STORE:
        snprintf(text, size,
                 "its %u-byte store to 0x%" PRIx64
                 " is misaligned, or to neither SRAM nor a whole register",
                 crash->size, crash->address);
        break;
    case CRASH_REGISTER:
        snprintf(text, size,
                 "its write of 0x%" PRIx64 " to register 0x%" PRIx64
                 " breaks the rules in heddle_cp.h",
                 crash->value, crash->address - HEDDLE_CP_BASE);
        break;
    }
}

void explain_crash(const struct cp *cp)
{
    const struct core *core = &cp->core;
    char cause[HEDDLE_MAX_COMPLAINT];

    describe(&core->crash, cause, sizeof(cause));
    if (core->crash.cause == CRASH_FETCH && core->pc == cp->entry)
        host_complain(&cp->card->host, "the firmware cannot start at CP_ENTRY 0x%" PRIx64 ": %s",
                      core->pc, cause);
    else
        host_complain(&cp->card->host, "the firmware crashed at pc 0x%" PRIx64 ": %s", core->pc,
                      cause);
}

/* The guest wrote the text, and it goes to a terminal. */
bool pass_on_complaint(struct cp *cp, uint64_t address)
{
    const uint8_t *text = core_sram(&cp->core, address, 1, 1);
    char sentence[HEDDLE_CP_MAX_COMPLAINT + 1] = {0};

    if (!text)
        return false;

    size_t most = min_u64(HEDDLE_CP_MAX_COMPLAINT, HEDDLE_SRAM_SIZE - address);
    for (size_t i = 0; i < most && text[i]; i++)
        sentence[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
    /* A reset takes the bus away from under the firmware, which is not the driver's fault. */
    if (cp->state != HEDDLE_FW_STOPPING)
        host_complain(&cp->card->host, "%s", sentence);
    return true;
}
