// SPDX-License-Identifier: MIT
#include "tools/heddle/commands/inside.h"

#include "qemu-device/guest/protocol/buffer.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"
#include "tools/heddle/keep/kept.h"
#include "tools/heddle/run/run.h"

#include <string.h>
#include <unistd.h>

bool driver_is_loaded(void)
{
    return access("/sys/bus/pci/drivers/heddle", F_OK) == 0;
}

int run_in_kept_guest(int argc, char **argv)
{
    if (!kept_is_up())
        die(EXIT_HEDDLE,
            "'heddle %s' needs a guest with a card: use it within 'heddle run', "
            "or after 'heddle up'",
            argv[0]);

    char *prefix[] = {"run", "--root", "--", stage_require("bin/heddle")};
    struct buffer words = {0};

    buffer_append(&words, (void *)prefix, sizeof(prefix));
    buffer_append(&words, (void *)argv, (argc + 1) * sizeof(*argv));
    return run_main((int)(words.size / sizeof(*argv)) - 1, (char **)words.data);
}
