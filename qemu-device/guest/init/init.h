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

/* Writes a file of /dev, /proc or /sys. */
void set_kernel_value(const char *path, const char *value);
/* Sends what is queued, and waits for a frame, which must be of this type. */
struct frame await_frame(struct channel *channel, enum frame_type type);

/* driver.c: gives the host what GDB needs, and waits until that has attached. */
void await_debugger(struct channel *channel);
/* Loads it if the plan has cards for it. Returns what went wrong, or NULL. */
char *load_driver(const struct buffer *plan);

/* rescue.c: from now on, an oops kills only the task that has it. */
void rescue_survive_oopses(void);
/* Unless `failure` is NULL, the shell will take the command's place. */
void rescue_boot(const char *failure);
/* Returns only in children: false in the one for the command, and true in that for the shell. */
bool rescue_supervise(bool has_command);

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

/* serve.c: says READY, and runs the command that the host sends. */
_Noreturn void serve(struct channel *channel);

/* slots.c: runs any number of commands. */
_Noreturn void serve_slots(int port);

#endif
