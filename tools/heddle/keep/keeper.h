/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_KEEPER_H
#define HEDDLE_TOOL_KEEPER_H

int up_main(int argc, char **argv);
int down_main(int argc, char **argv);

#endif
