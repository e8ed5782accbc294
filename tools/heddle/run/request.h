/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_REQUEST_H
#define HEDDLE_TOOL_REQUEST_H

#include "qemu-device/guest/protocol/channel.h"
#include "tools/heddle/options/options.h"
#include "tools/heddle/run/terminal.h"

/* Asks the guest to start a command with this process's identity, limits and environment. */
void request_send(struct channel *channel, struct terminal *terminal, const char *directory,
                  const struct run_options *options);

#endif
