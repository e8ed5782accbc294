/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_INIT_H
#define HEDDLE_GUEST_INIT_H

#include "qemu-device/guest/protocol/channel.h"

/* Says why on the console, where the host finds it, and ends the guest. */
_Noreturn void give_up(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
/* From now on, giving up ends only this process, and tells the reason to a slot's caller. */
void give_up_through(struct channel *channel);

/* Returns a non-blocking descriptor. */
int open_port(enum port number);
/* The thread takes no signals. */
void start_thread(void *(*run)(void *unused));

/* compiler.c: starts a thread that lends programs the host's compiler. */
void serve_compiler(void);

/* mounts.c: builds the guest's view of the host's files, and makes it the root. */
void enter_host_files(const struct buffer *plan);
/* Gives a slot's process the folders of its own plan. */
void enter_slot_files(const struct buffer *plan);
/* Sends the host what was written to mapped files. All other writes are there already. */
void flush_mappings(void);

/* threads.c: starts a thread that answers the file server. */
void serve_threads(void);

struct thread_status {
    char name[16];
    char state; /* as ps shows it */
    pid_t parent;
    uint64_t survivable; /* a bit for each signal that it catches or ignores, from signal 1 */
};

/* False if there is no such thread. */
bool thread_look(pid_t id, struct thread_status *status);

/* The process that holds a slot has this name, and then the slot's number. */
#define SLOT_NAME "slot "

/* serve.c: says READY with this payload, and runs the command that the host sends. */
_Noreturn void serve(struct channel *channel, const struct buffer *greeting);

/* slots.c: runs any number of commands. */
_Noreturn void serve_slots(int port);

#endif
