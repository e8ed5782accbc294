/* SPDX-License-Identifier: MIT */
/* The PCIe link. Everything that the card sends to the host or takes from it passes here. */
#ifndef HEDDLE_LINK_H
#define HEDDLE_LINK_H

#include "qemu-device/host/faults.h"
#include "qemu-device/host/host.h"
#include "uapi/heddle_preset.h"

struct link {
    const struct heddle_model_host *host;
    struct faults *faults;
    const struct heddle_preset *preset;
};

/* Host memory that the card is using. */
struct link_window {
    uint8_t *memory;
    uint64_t size;
    bool write;
};

/* Opens at least one byte and at most size of them, or returns false. */
bool link_open(const struct link *link, uint64_t bus_address, uint64_t size, bool write,
               struct link_window *window);
/* The host learns of writes only now, so this comes before any sign of completion. */
void link_close(const struct link *link, const struct link_window *window);

/* Called with no lock held, and only on the model's own threads: the host may call back. */
void link_interrupt(const struct link *link, unsigned vector);

#endif
