// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/planner.h"

#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"
#include "tools/heddle/common/stage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

static void add_part(struct buffer *plan, const char *key, char *path)
{
    plan_add(plan, key, path);
    free(path);
}

void planner_add_machine(struct buffer *plan, const struct run_options *options)
{
    struct utsname host;
    char cards[32];

    uname(&host);
    plan_add(plan, PLAN_HOSTNAME, host.nodename);
    snprintf(cards, sizeof(cards), "%" PRIu64, options->no_driver ? 0 : options->devices);
    plan_add(plan, PLAN_CARDS, cards);
    if (options->keep)
        plan_add(plan, PLAN_KEPT, "");
    if (options->gdb)
        plan_add(plan, PLAN_DEBUGGER, "");
    if (options->rescue)
        plan_add(plan, PLAN_RESCUE, "");
    if (options->firmware)
        plan_add(plan, PLAN_OWN_FIRMWARE, options->firmware);
    add_part(plan, PLAN_MODULES,
             stage_require("lib/heddle/guest/%s/root/lib/modules", options->kernel));
    if (options->devices)
        add_part(plan, PLAN_FIRMWARE, stage_require("lib/firmware"));
}
