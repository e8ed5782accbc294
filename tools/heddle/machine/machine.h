/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_MACHINE_H
#define HEDDLE_TOOL_MACHINE_H

#include "tools/heddle/machine/qemu.h"

#include <json.h>

/* Card N's name in QEMU, and its slot's number in the guest. */
#define CARD_ID         "card%u"
#define CARD_SLOT(card) ((card) + 1)

/* The card, as -device and device_add take it. The caller owns it. */
json_object *machine_card(const struct run_options *options, unsigned card);

/* QEMU's command line, ended by NULL. `links` and `initramfs` are descriptors that it inherits. */
char **machine_arguments(const struct run_options *options, const int *links, int initramfs);

/* Doubles each comma, which keeps text a single value in one of QEMU's options. */
char *machine_escape(const char *text);

#endif
