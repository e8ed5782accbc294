/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_DUMP_H
#define HEDDLE_TOOL_DUMP_H

int dump_main(int argc, char **argv);

#endif
