// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/planner.h"

#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

void planner_add_machine(struct buffer *plan, const struct run_options *options)
{
    struct utsname host;
    char cards[32];

    uname(&host);
    plan_add(plan, PLAN_HOSTNAME, host.nodename);
    snprintf(cards, sizeof(cards), "%" PRIu64, options->devices);
    plan_add(plan, PLAN_CARDS, cards);
    if (options->keep)
        plan_add(plan, PLAN_KEPT, "");
    if (options->gdb)
        plan_add(plan, PLAN_DEBUGGER, "");
}

/* Init mounts before it has the host's root, where links would lead astray. */
static void add_resolved(struct buffer *plan, const char *key, const char *path)
{
    char *resolved = realpath(path, NULL);
    if (!resolved)
        die(EXIT_HEDDLE, "%s: %m", path);
    plan_add(plan, key, resolved);
    free(resolved);
}

void planner_add_folders(struct buffer *plan, const struct run_options *options,
                         const struct folders *folders)
{
    char user[32];

    snprintf(user, sizeof(user), "%u:%u", geteuid(), getegid());
    plan_add(plan, PLAN_USER, user);
    for (size_t i = 0; i < folders->shares.count; i++)
        plan_add(plan, PLAN_SHARE, folders->shares.paths[i]);
    for (size_t i = 0; i < folders->scratch.count; i++)
        plan_add(plan, PLAN_SCRATCH, folders->scratch.paths[i]);
    add_resolved(plan, PLAN_LIB, "/lib");

    char *modules = stage_require("lib/heddle/guest/%s/root/lib/modules", options->kernel);
    add_resolved(plan, PLAN_MODULES, modules);
    free(modules);
    if (options->devices) {
        char *firmware = stage_require("lib/firmware");
        add_resolved(plan, PLAN_FIRMWARE, firmware);
        free(firmware);
    }
}
