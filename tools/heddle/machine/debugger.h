/* SPDX-License-Identifier: MIT */
/* `heddle run --gdb`: a private folder with QEMU's GDB socket, and a script that connects to it. */
#ifndef HEDDLE_TOOL_DEBUGGER_H
#define HEDDLE_TOOL_DEBUGGER_H

#include "tools/heddle/machine/qmp.h"
#include "tools/heddle/options/options.h"

/* Makes the folder, which lasts until this process exits, and returns the socket's path. */
const char *debugger_socket(void);
/* Removes the folder, if there is one. */
void debugger_clean_up(void);

/* Stops the guest, and says how to attach. `symbols` is the payload of FRAME_SYMBOLS. */
void debugger_invite(struct qmp *qmp, const struct run_options *options, const char *symbols,
                     size_t size);
bool debugger_has_continued(struct qmp *qmp);

#endif
