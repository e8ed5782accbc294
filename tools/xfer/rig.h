/* SPDX-License-Identifier: MIT */
/* The probe's OpenCL objects, and its two clocks. Any failure ends the program. */
#ifndef HEDDLE_XFER_RIG_H
#define HEDDLE_XFER_RIG_H

#include "tools/xfer/measurement.h"
#include "uapi/heddle_preset.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <stdbool.h>

#define MIB         (1UL << 20)
#define BUFFER_SIZE (64 * MIB)
#define MAX_EVENTS  4096

#define CHECK(call) check_status((call), #call)

struct rig {
    union heddle_preset_words card;
    cl_context context;
    /* In order. */
    cl_command_queue queues[3];
    cl_program program;
    cl_mem vram[3];
    /* The two in host memory stay mapped. */
    cl_mem pinned[2];
    char *pinned_memory[2];
    cl_mem zero_copy;
    char *pageable_memory;
    /* Shared virtual memory. */
    void *coarse;
    void *fine;

    /* The commands of the measurement in hand. */
    cl_event events[MAX_EVENTS];
    unsigned event_count;
    double began_ns;
};

void check_status(cl_int status, const char *what);
void rig_open(struct rig *rig, const char *source);

void rig_begin(struct rig *rig);
/* Where the next command is to put its event. */
cl_event *rig_event(struct rig *rig);
/* Waits for the commands. Their time can be split into parts only if none overlaps another. */
struct measurement rig_end(struct rig *rig, uint64_t bytes, bool has_parts);
void rig_report(const struct rig *rig, enum series series, uint64_t parameter,
                struct measurement measurement);

#endif
