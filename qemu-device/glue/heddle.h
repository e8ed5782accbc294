/*
 * Heddle GPU: what the parts of the glue share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_HEDDLE_HEDDLE_H
#define HW_HEDDLE_HEDDLE_H

#include "hw/pci/pci_device.h"
#include "qemu-device/model.h"

#define TYPE_HEDDLE "heddle"
OBJECT_DECLARE_SIMPLE_TYPE(HeddleState, HEDDLE)

struct HeddleState {
    PCIDevice parent_obj;

    MemoryRegion regs;
    /* BARs are powers of two, so the VRAM may fill only the start of this. */
    MemoryRegion vram_bar;
    MemoryRegion vram;

    const struct heddle_model_api *api;
    /* NULL once the card is being unplugged. */
    struct heddle_model *model;
    struct heddle_model_host host;

    /* A bit for each vector that irq_bh has yet to send; atomic. */
    uint32_t pending_irqs;
    QEMUBH *irq_bh;
    /* Atomic. */
    bool behind_iommu;

    /* Why the machine cannot be migrated or saved. */
    Error *migration_blocker;

    /* Properties */
    uint32_t compute_units;
    uint32_t threads;
    uint64_t vram_size;
    char *model_path;
    char *options;
};

/* The services that the model's threads get from QEMU; see host.c. */
void heddle_host_init(HeddleState *s);
void heddle_host_reset(HeddleState *s);
void heddle_host_cleanup(HeddleState *s);

/* Adds the property that causes faults; see inject.c. */
void heddle_inject_class_init(ObjectClass *klass);

#endif
