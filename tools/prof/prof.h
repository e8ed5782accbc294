/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_PROF_PROF_H
#define HEDDLE_PROF_PROF_H

int prof_main(int argc, char **argv);

#endif
