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
 * For GDB, SYMBOLS from the guest and CONTINUE from the host come first, before the driver loads.
 *
 * A guest that `heddle up` keeps says READY once for itself, and then has a slot for each command.
 * There, OPEN and PLAN from the host come before the exchange above, and CLOSE from both after it.
 * The keeper itself sends each caller a NOTICE for each line of the cards or the console.
 *
 * The file server gets the same plan, and has a channel to the `heddle` that started it. On that it
 * sends FAILURE if a command's data is lost. A keeper sends it each slot's PLAN, which comes back
 * once it is in force, and CLOSE. There, `value` tells one use of a slot from the next.
 */

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <termios.h>
#include <time.h>

/* The plan is a list of strings, each ended by NUL: a key, its value, the next key, and so on. */
#define PLAN_FILE         "plan"
#define PLAN_HOSTNAME     "hostname"
#define PLAN_CARDS        "cards"        /* how many the driver must find; 0 leaves it out */
#define PLAN_BOOT_MODULE  "boot-module"  /* a file in the initramfs; repeated, in loading order */
#define PLAN_MODULES      "modules"      /* the host folder to show as /lib/modules */
#define PLAN_FIRMWARE     "firmware"     /* the host folder to show as /lib/firmware */
#define PLAN_KEPT         "kept"         /* present if the guest has slots */
#define PLAN_DEBUGGER     "debugger"     /* present if the guest is to wait for GDB */
#define PLAN_RESCUE       "rescue"       /* present if it is to outlive a driver that fails */
#define PLAN_OWN_FIRMWARE "own-firmware" /* a folder to search before /lib/firmware */

/* The keys of a command's own part. The first four may be repeated. */
#define PLAN_WRITABLE       "writable" /* a folder, with its links resolved */
#define PLAN_VISIBLE        "visible"  /* one that the guest must see even within its own folders */
#define PLAN_READ_ONLY      "read-only" /* one that stays so, even if shared; it is pinned too */
#define PLAN_PINNED         "pinned"    /* a path that must go on leading where it does */
#define PLAN_RUNTIME_FOLDER "runtime-folder" /* $XDG_RUNTIME_DIR, if the guest is to make it */
#define PLAN_USER           "user"           /* "UID:GID", who then owns it */

/* These are file systems of the guest's own. */
#define GUEST_OWN_FOLDERS {"/dev", "/proc", "/run", "/sys"}

/* More commands wait their turn, rather than share the guest's memory. */
#define SLOT_COUNT 16

/* The virtio-serial ports. */
enum port {
    PORT_FRAMES = 1,
    PORT_CONTROL,  /* for `heddle inject` */
    PORT_FILES,    /* struct thread_report, between the file server and init */
    PORT_COMPILER, /* a tunnel to the host's compilers */
    PORT_COUNT,
};

/* The file server's descriptors. */
#define FILES_PLAN_FD   0
#define FILES_DEVICE_FD 3
#define FILES_INIT_FD   4
#define FILES_OWNER_FD  5
#define FILES_FD_COUNT  6

/*
 * Init's own requests come from this group. Its sync() does not wait for the host's disks, and its
 * open() only makes the guest write back and drop the file's pages.
 */
#define FILES_INIT_GID 0xfffffff0U

/* The file server fills in the first three fields, and init sends it back whole. */
struct thread_report {
    int64_t asked; /* when, by the server's clock */
    uint64_t node; /* if not 0, init only drops the pages of this file */
    uint32_t thread;
    uint16_t slot; /* SLOT_COUNT if it has none */
    uint16_t is_interrupted;
};

/* When init or the file server gives up, its last line starts with this. */
#define INIT_FAILURE_PREFIX  "heddle-init: "
#define FILES_FAILURE_PREFIX "heddle-files: "

/* What init's last line ends with, if the driver is at fault. */
#define RESCUE_ADVICE "; 'heddle run --rescue' gives a shell to look around in"

/* With PLAN_RESCUE, init logs this between the boot's own warnings and the driver's. */
#define DRIVER_MARK "the boot is over"

#define HEARTBEAT_SECONDS 1
/* Once it has been asked to end, a run does so after this long with a stuck guest or command. */
#define STUCK_SECONDS 5

static inline bool signal_asks_to_end(int number)
{
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
}

/* The status for Heddle's own failures, as `env` and `timeout` use it. */
#define EXIT_HEDDLE 125
/* The statuses that shells give for a program that they cannot start. */
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND      127

enum frame_type {
    FRAME_READY,     /* the guest is up, and its cards with it */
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
    FRAME_SYMBOLS,   /* the kernel's functions, as in /proc/kallsyms */
    FRAME_CONTINUE,  /* GDB has let the guest go on */
    FRAME_NOTICE,    /* a line of text; value: enum notice */
};

enum notice {
    NOTICE_CARD,
    NOTICE_CONSOLE,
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

enum rescue {
    RESCUE_NONE,
    RESCUE_ON_FAILURE, /* a root shell follows the command if anything went wrong */
    RESCUE_AT_ONCE,    /* there is only that shell */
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
    uint32_t rescue;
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
