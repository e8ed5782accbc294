/* SPDX-License-Identifier: MIT */
/* For the subcommands that do their work in the guest. */
#ifndef HEDDLE_TOOL_INSIDE_H
#define HEDDLE_TOOL_INSIDE_H

#include <stdbool.h>

bool driver_is_loaded(void);

/* Runs the subcommand again, as root in the guest that `heddle up` keeps. Exits if there is none.
 */
int run_in_kept_guest(int argc, char **argv);

#endif
