/* SPDX-License-Identifier: MIT */
/* Packets: fetching, checking and starting them, and their records. All use the selected slot. */
#ifndef HEDDLE_FW_PACKET_H
#define HEDDLE_FW_PACKET_H

#include "uapi/heddle_packets.h"

#include <stdint.h>

/* A place in a job's command buffer. */
struct packet_stream {
    uint64_t next;
    uint64_t remaining;
    /* Where the current packet wants its record, or 0. */
    uint64_t record;
};

/* Takes the next packet. HEDDLE_STATUS_PENDING if an engine now has it, or else how it ended. */
enum heddle_status packet_start(struct packet_stream *stream);

/* Once the engine has finished, one of these frees the slot: with a record, or without a trace. */
enum heddle_status packet_finish(const struct packet_stream *stream);
void packet_drop(void);

#endif
