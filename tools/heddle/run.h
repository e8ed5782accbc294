/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_RUN_H
#define HEDDLE_TOOL_RUN_H

/* `heddle run`; argv[0] is the subcommand's name. */
int run_main(int argc, char **argv);

#endif
