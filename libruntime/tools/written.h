/* SPDX-License-Identifier: MIT */
/*
 * For the checker: a bit for each byte of a storage, set once the byte has been written. Kernels
 * keep it up on the card, and other commands here, each after those that it depends on.
 */
#ifndef HEDDLE_RUNTIME_WRITTEN_H
#define HEDDLE_RUNTIME_WRITTEN_H

#include "libruntime/memory/place.h"

/* For a new object that starts without contents. False if memory ran out. */
bool written_create(cl_mem memory);
/* Where a card finds the object's bits, or 0 if all its bytes count as written. */
uint64_t written_address(cl_mem memory, struct port *port);

/* Notes that a command will write a box, perhaps with bytes from another. */
void written_expect(struct command *command, struct place to, const struct place *from,
                    const size_t box[3]);
/* When the command's turn has come. */
void written_apply(struct command *command);

#endif
