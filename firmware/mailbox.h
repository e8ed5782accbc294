/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_FW_MAILBOX_H
#define HEDDLE_FW_MAILBOX_H

#include <stdbool.h>

/* Starts the driver's request, if one has arrived, and replies once it has taken effect. */
void mailbox_poll(bool arrived);

#endif
