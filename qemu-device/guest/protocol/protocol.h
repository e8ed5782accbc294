/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_PROTOCOL_H
#define HEDDLE_GUEST_PROTOCOL_H

/*
 * What `heddle run` and the guest's init say to one another. They are built together, so
 * structures travel as they lie in memory.
 *
 * All that belongs to the machine is in the plan, a file in the initramfs. All that belongs to
 * a command travels in frames over one virtio-serial port:
 *
 *     guest  READY                 HEARTBEAT ...                     EXIT
 *     host          START          SIGNAL, RESIZE ...
 *     both                         DATA, CREDIT, END, REFUSE ...
 *
 * The command is over when EXIT and the END of both output streams have arrived.
 *
 * A guest that `heddle up` keeps says READY once for itself, and then has a slot for each command.
 * There, OPEN and PLAN from the host come before the exchange above, and CLOSE from both after it.
 */

#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <termios.h>
#include <time.h>

/* The plan is a list of strings, each ended by NUL: a key, its value, the next key, and so on. */
#define PLAN_FILE        "plan"
#define PLAN_HOSTNAME    "hostname"
#define PLAN_CARDS       "cards"       /* how many cards the driver must find */
#define PLAN_USER        "user"        /* "UID:GID", who owns scratch folders that the host lacks */
#define PLAN_BOOT_MODULE "boot-module" /* a file in the initramfs; repeated, in loading order */
#define PLAN_SHARE       "share"    /* a writable host folder; repeated; the Nth has SHARE_TAG N */
#define PLAN_SCRATCH     "scratch"  /* a folder whose changes stay in the guest; repeated */
#define PLAN_LIB         "lib"      /* where the host's /lib really is */
#define PLAN_MODULES     "modules"  /* the host folder to show as /lib/modules */
#define PLAN_FIRMWARE    "firmware" /* the host folder to show as /lib/firmware */
#define PLAN_KEPT        "kept"     /* present if the guest has slots */
#define PLAN_DEBUGGER    "debugger" /* present if READY is to say where the driver lies */

#define SLOT_COUNT 16

/* 9p allows one mount for each tag, so each slot has its own export of the host's root. */
#define ROOT_TAG     "root"
#define SLOT_TAG     "slot%u"
#define WRITABLE_TAG "writable"
#define SHARE_TAG    "share%u"

/* When init gives up, its last line on the console starts with this. */
#define INIT_FAILURE_PREFIX "heddle-init: "

#define HEARTBEAT_SECONDS 5

/* The statuses that shells give for a program that they cannot start. */
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND      127

enum frame_type {
    FRAME_READY,     /* the guest is up, and its cards with it; "SECTION ADDRESS" lines */
    FRAME_HEARTBEAT, /* the guest still runs */
    FRAME_START,     /* struct start_request, and what follows it */
    FRAME_SIGNAL,    /* value: a signal for the command's process group */
    FRAME_RESIZE,    /* struct winsize */
    FRAME_EXIT,      /* struct exit_report */
    FRAME_DATA,      /* bytes of a stream, never more than the sender has credit for */
    FRAME_CREDIT,    /* value: how many bytes of a stream the receiver has passed on */
    FRAME_END,       /* the sender of a stream has no more */
    FRAME_REFUSE,    /* the receiver of a stream wants no more */
    FRAME_OPEN,      /* the slot has a caller */
    FRAME_PLAN,      /* the command's folders, as a plan */
    FRAME_FAILURE,   /* why the command cannot go on, as text */
    FRAME_CLOSE,     /* the sender's end of the slot has gone */
};

struct frame_header {
    uint16_t type;
    uint16_t stream; /* 0, 1 or 2, as the standard descriptors are numbered */
    uint32_t slot;
    uint32_t value;
    uint32_t size; /* of the payload that follows */
};

/* Linux allows a program 6 MiB of arguments and environment at most. */
#define FRAME_MAX_PAYLOAD (8U << 20)

#define STREAM_COUNT 3

/* The credit with which a stream starts. */
#define STREAM_WINDOW (256U << 10)

/* What the command finds on a standard descriptor. */
enum stream_kind {
    STREAM_PIPE,
    STREAM_TERMINAL,
    STREAM_JOINS_STDOUT, /* stderr only: one file for both keeps their order */
};

/* Followed by the groups, then by strings: the directory, the arguments, the environment. */
struct start_request {
    struct timespec now;
    struct rlimit limits[RLIM_NLIMITS];
    struct termios terminal_modes;
    struct winsize terminal_size;
    uint32_t stream_kinds[STREAM_COUNT];
    uint32_t uid;
    uint32_t gid;
    uint32_t umask;
    uint32_t group_count;
    uint32_t argument_count;
    uint32_t variable_count;
};

struct exit_report {
    uint64_t input_used; /* how much of stdin the command read */
    int32_t wait_status;
    uint32_t padding;
};

#endif
