// SPDX-License-Identifier: MIT
#include "qemu-device/timing/command.h"

#include "uapi/heddle_firmware.h"
#include "uapi/heddle_link.h"
#include "uapi/heddle_packets.h"

#include <math.h>

#define FENCE_BYTES     8
#define INTERRUPT_BYTES 4

/* About 30 years: sums of such costs still fit in 64 bits. */
#define MAX_COST_NS 1e18

/* The packet's fetch, the first data or the final flush, and one way for the record. */
#define ROUND_TRIPS 2.5

double timing_copy_ns(const struct heddle_preset *preset, enum copy_side from, enum copy_side to,
                      uint64_t row_bytes, uint64_t rows)
{
    double inward = from == SIDE_HOST ? heddle_link_read_ns(preset, row_bytes) : 0;
    double outward = from == SIDE_HOST ? heddle_link_request_ns(preset, row_bytes) : 0;
    double dram_bytes = heddle_link_packets(row_bytes, preset->dram_burst) * preset->dram_burst *
                        ((from == SIDE_VRAM) + (to == SIDE_VRAM));

    if (to == SIDE_HOST)
        outward += heddle_link_write_ns(preset, row_bytes);
    return fmax(fmax(inward, outward), dram_bytes * 1000 / preset->dram_mb_per_s) * rows;
}

/* How commands share jobs depends on the host's speed, so each is charged as a job of its own. */
uint64_t timing_command_ns(const struct heddle_preset *preset, uint32_t packet_size, double work_ns)
{
    double fetches = heddle_link_read_ns(preset, sizeof(struct heddle_ring_slot)) +
                     heddle_link_read_ns(preset, packet_size);
    double reports = heddle_link_write_ns(preset, sizeof(struct heddle_record)) +
                     heddle_link_write_ns(preset, FENCE_BYTES) +
                     heddle_link_write_ns(preset, INTERRUPT_BYTES);
    double fixed = preset->descriptor_ns + ROUND_TRIPS * preset->link_latency_ns;

    return llround(fmin(fixed + fetches + work_ns + reports, MAX_COST_NS));
}
