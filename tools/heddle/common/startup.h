/* SPDX-License-Identifier: MIT */
/* What several subcommands do first. */
#ifndef HEDDLE_TOOL_STARTUP_H
#define HEDDLE_TOOL_STARTUP_H

#include <stdbool.h>

/* For a subcommand that has no options of its own. */
bool asks_for_help(int argc, char **argv);

/* Otherwise one of Heddle's own descriptors would take the place of a closed one. */
void fill_standard_descriptors(void);

#endif
