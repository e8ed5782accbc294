/* SPDX-License-Identifier: MIT */
/* The channel to the `heddle` that started the server. protocol.h says what passes on it. */
#ifndef HEDDLE_FILES_OWNER_H
#define HEDDLE_FILES_OWNER_H

#include "qemu-device/guest/files/node.h"

#include <poll.h>

struct pollfd owner_pollfd(void);
/* Moves bytes, and grants and revokes as the owner asks. Returns false once it has gone. */
bool owner_attend(short revents);
/* Confirms the grants that are due. Returns the milliseconds until the next is, or -1. */
int owner_confirm_grants(void);

/* Fails the commands that may write a file, because data that they wrote to it is lost. */
void owner_report_loss(struct node *node, int error);

#endif
