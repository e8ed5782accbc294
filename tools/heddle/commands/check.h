/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_CHECK_H
#define HEDDLE_TOOL_CHECK_H

int check_main(int argc, char **argv);

#endif
