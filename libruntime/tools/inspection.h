/* SPDX-License-Identifier: MIT */
/* A launch's exchange with the card on the active tool's behalf. */
#ifndef HEDDLE_RUNTIME_INSPECTION_H
#define HEDDLE_RUNTIME_INSPECTION_H

#include "libruntime/commands/command.h"

/* Zeroed, it is closed. */
struct inspection {
    struct block block;
    struct heddle_inspection *memory;
};

/* Just before the launch goes to the card, whose packet it completes. False if memory ran out. */
bool inspection_open(struct inspection *inspection, struct command *launch);
/* Once the card is done, however the launch ended. */
void inspection_conclude(const struct inspection *inspection, const struct command *launch);
void inspection_close(struct inspection *inspection);

#endif
