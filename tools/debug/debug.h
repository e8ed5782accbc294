/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_DEBUG_DEBUG_H
#define HEDDLE_DEBUG_DEBUG_H

int debug_main(int argc, char **argv);

#endif
