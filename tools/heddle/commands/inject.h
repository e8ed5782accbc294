/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_INJECT_H
#define HEDDLE_TOOL_INJECT_H

int inject_main(int argc, char **argv);

#endif
