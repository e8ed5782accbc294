/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_COMPILERS_H
#define HEDDLE_TOOL_COMPILERS_H

#include "qemu-device/guest/protocol/tunnel.h"

/* Makes the host's end of the tunnel in which each of the guest's connections gets a compiler. */
void compilers_offer(struct tunnel *tunnel, int port);

#endif
