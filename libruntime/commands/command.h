/* SPDX-License-Identifier: MIT */
/*
 * A command is one packet for the card, with an optional host step before it and another after.
 * Its maker fills in the first part of the structure, and the graph does the rest.
 */
#ifndef HEDDLE_RUNTIME_COMMAND_H
#define HEDDLE_RUNTIME_COMMAND_H

#include "libruntime/objects/event.h"
#include "libruntime/objects/memory.h"
#include "libruntime/objects/queue.h"
#include "uapi/heddle_tools.h"

/* What every clEnqueue* call has in common. */
struct request {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    bool blocking;
};

/* From the step after the job, if the command may repeat: run all of it once more. */
#define COMMAND_AGAIN 1

/* Any of the functions may be NULL. Steps run with no lock held, and return an error code. */
struct command_steps {
    cl_int (*before)(struct command *command);
    /* Runs after a failed job too. The card may be running dependents by then. */
    cl_int (*after)(struct command *command);
    /* Frees what the command owns, whether it ran or not. It may not drop an object. */
    void (*clean_up)(struct command *command);
    /* The step before touches the application's memory, so fences will not do for dependencies. */
    bool needs_completion;
    /* It calls the application, so only the runtime's own threads may run it. */
    bool calls_application;
};

/* A range of memory that a command touches. */
struct use {
    struct storage *storage;
    cl_mem memory;
    size_t offset;
    size_t size;
    enum access access;
};

/* How a command touches memory that the application can see. */
enum host_use {
    HOST_READ_BEFORE = 1,   /* by its first step */
    HOST_USED_BY_CARD = 2,  /* in any way */
    HOST_WRITTEN = 4,       /* at any time */
    HOST_WRITTEN_AFTER = 8, /* by its last step */
};

enum stage {
    STAGE_HELD,
    STAGE_BEFORE,    /* its first host step is due or running */
    STAGE_PREPARED,  /* ready for the card */
    STAGE_BATCHED,   /* in a channel's next job */
    STAGE_SUBMITTED, /* it has a job */
    STAGE_ENDED,     /* the card is done with it */
    STAGE_AFTER,     /* its last host step is due or running */
    STAGE_FINISHED,
};

struct command {
    struct _cl_event event;
    const struct command_steps *steps;
    struct port *port;

    /* One block holds the record, the packet and whatever the packet points to. */
    struct block block;
    struct heddle_record *record;
    struct heddle_packet_header *packet;
    enum engine engine;

    struct use *uses;
    unsigned use_count;
    /* For a launch: the code, which is held, and the kernel's name in it. */
    struct module *module;
    const char *kernel_name;

    /* It waits for all that its queue already has; all later commands wait for it. */
    bool follows_all;
    bool is_barrier;

    /* Bits of enum host_use. */
    unsigned host_use;
    /* It has to be set before the command first reaches the card. */
    bool may_repeat;

    /* Why it failed by itself, if it did. */
    const char *trouble;

    /* For the checker, and for the profiler. */
    struct expected_write *expected_write;
    struct heddle_moment enqueued;
    struct heddle_moment submitted;

    /* The graph's part. */

    enum stage stage;
    uint64_t serial;
    struct list queue_link;
    struct list agenda_link;
    struct edge *edges;
    size_t edge_count;
    /* Edges before this one are known to be resolved. */
    size_t first_open_edge;
    /* Dependencies that have not finished; those with no fence; those by the queue's order. */
    size_t open_count;
    size_t unfenced_count;
    size_t ordering_count;
    /* A dependency has failed. */
    bool is_doomed;
    /* Something other than a waiting thread needs to learn of its end at once. */
    bool is_urgent;
    bool has_hurried_dependencies;
    /* It is among the graph's writers of host memory. */
    bool is_counted;
    struct task step;
    /* When its last dependency ended. */
    uint64_t ready_ns;

    /* The channel's part. */

    struct channel *channel;
    struct list batch_link;
    struct job *job;
    /* Something needs a fence for it alone. */
    bool ends_job;
};

/* Checks the queue and the wait list. */
cl_int request_check(const struct request *request);
/* Checks a memory object, of any type, that a good request's command will use. */
cl_int request_check_memory(const struct request *request, cl_mem memory);
/* Does both. */
cl_int request_check_with(const struct request *request, cl_mem memory);

struct command_plan {
    /* Of the structure that starts with the command; 0 for the command alone. */
    size_t size;
    const struct command_steps *steps;
    enum engine engine;
    /* The packet; zero for a marker. */
    uint16_t opcode;
    uint32_t packet_size;
    /* Bytes at command_payload(). */
    size_t payload_size;
    unsigned max_uses;
};

/* The packet is zeroed but for its header. Returns NULL if memory has run out. */
void *command_create(const struct request *request, const struct command_plan *plan);

/* Room after the packet, aligned like a block and not zeroed. */
void *command_payload(const struct command *command);
/* Where the card sees a part of the command's block. */
uint64_t command_address_of(const struct command *command, const void *part);

/*
 * Holds a memory object until the command has finished, and gives its address on the command's
 * card. If there is no room for it there, the command will be refused by command_enqueue().
 */
uint64_t command_use(struct command *command, cl_mem memory, size_t offset, size_t size,
                     enum access access);

#define MIGRATION_FLAGS (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)

/* Uses a range only to bring it to the command's card. */
void command_migrate(struct command *command, cl_mem memory, size_t offset, size_t size,
                     cl_mem_migration_flags flags);

/* Destroys a command that will not be enqueued. */
void command_abandon(struct command *command);
/* Hands the command to the graph, or destroys it and returns an error. */
cl_int command_enqueue(struct command *command, const struct request *request);
/* For a request that turns out to have no work: the command merely takes its turn. */
cl_int enqueue_nothing(const struct request *request);

/* For the graph. */

bool command_has_step_before(const struct command *command);
/* Whether the step that the stage names may take long, or call the application. */
bool command_step_is_slow(const struct command *command);
/* Runs that step. */
cl_int command_run_step(struct command *command);
/* Reads the record of a job that has ended. */
void command_read_record(struct command *command);
/* Gives up all but the event. Objects that nothing else holds go on the list. */
void command_clean_up(struct command *command, struct list *disposals);

#endif
