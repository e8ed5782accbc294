/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_INIT_H
#define HEDDLE_GUEST_INIT_H

#include "qemu-device/guest/protocol/channel.h"

/* Says why on the console, where the host finds it, and ends the guest. */
_Noreturn void give_up(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
/* From now on, giving up ends only this process, and tells the reason to a slot's caller. */
void give_up_through(struct channel *channel);

/* mounts.c: builds the guest's view of the host's files, and makes it the root. */
void enter_host_files(const struct buffer *plan);
/* The same for a slot. Init calls the first of these once, and the slot's process the second. */
void mount_writable_host(void);
void enter_slot_files(const struct buffer *plan, unsigned slot);

/* serve.c: says READY with this payload, and runs the command that the host sends. */
_Noreturn void serve(struct channel *channel, const struct buffer *greeting);

/* slots.c: runs any number of commands. */
_Noreturn void serve_slots(int port);

#endif
