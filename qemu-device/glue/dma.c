/*
 * Heddle GPU: the model's way to the bus
 *
 * These run on the model's own threads, without the BQL. So DMA reaches only
 * plain memory, never a device's handlers: guest RAM, or another card's VRAM.
 *
 * The model holds a reference to what it has mapped. A peer that is unplugged
 * in mid-copy therefore keeps its memory until the last piece is unmapped, and
 * the next piece finds nothing at its address.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "block/aio.h"
#include "qemu/main-loop.h"
#include "qemu/rcu.h"
#include "uapi/heddle_regs.h"
#include "heddle.h"

/* By bus number, where a card last had its VRAM, even if it is gone. Atomic. */
static struct {
    uint64_t base;
    uint64_t size;
} vram_places[256];

void heddle_dma_note_bar(HeddleState *s)
{
    pcibus_t base = pci_get_bar_addr(&s->parent_obj, HEDDLE_BAR_VRAM);
    uint8_t bus = pci_dev_bus_num(&s->parent_obj);

    if (base != PCI_BAR_UNMAPPED) {
        qatomic_set(&vram_places[bus].base, base);
        qatomic_set(&vram_places[bus].size, s->vram_size);
    }
}

static bool was_vram(hwaddr address)
{
    for (unsigned bus = 0; bus < ARRAY_SIZE(vram_places); bus++) {
        if (address - qatomic_read(&vram_places[bus].base) <
            qatomic_read(&vram_places[bus].size)) {
            return true;
        }
    }
    return false;
}

/* The card whose VRAM this is, if any. */
static HeddleState *vram_owner(MemoryRegion *mr)
{
    HeddleState *card =
        (HeddleState *)object_dynamic_cast(mr->owner, TYPE_HEDDLE);

    return card && mr == &card->vram ? card : NULL;
}

/*
 * Other devices' memory is refused: they can be unplugged too, and dropping
 * the last reference here would finalize them outside the BQL.
 */
static bool is_reachable(HeddleState *s, MemoryRegion *mr, bool write)
{
    if (!memory_access_is_direct(mr, write, MEMTXATTRS_UNSPECIFIED)) {
        return false;
    }
    return !object_dynamic_cast(mr->owner, TYPE_PCI_DEVICE) ||
           (vram_owner(mr) && mr != &s->vram);
}

/* Needs the BQL. */
static bool iommu_is_on(HeddleState *s, hwaddr address)
{
    AddressSpace *as = pci_device_iommu_address_space(&s->parent_obj);
    MemoryRegion *mr = memory_region_find(as->root, address, 1).mr;
    bool is_on = mr && memory_region_get_iommu(mr);

    memory_region_unref(mr);
    return is_on;
}

/* The target is the offset in mr. In a hole, that is the address itself. */
static void explain_refusal(HeddleState *s, hwaddr address, bool write,
                            MemoryRegion *mr, hwaddr target)
{
    const char *reason = "it is neither RAM nor another card's VRAM";

    if (!heddle_is_bus_master(s)) {
        reason = "bus mastering is off; enable it in the PCI command register";
    } else if (mr == &s->vram) {
        reason = "it is the card's own VRAM, which takes an offset instead";
    } else if (!mr->owner && was_vram(target)) {
        /* No driver can help a peer that is reset or pulled out. */
        return;
    } else if (!mr->owner && target == address &&
               qatomic_read(&s->behind_iommu) && iommu_is_on(s, address)) {
        reason = "the IOMMU refuses it; map it for this card, with that right";
    }
    if (heddle_firmware_state(s) != HEDDLE_FW_STOPPING) {
        heddle_complain(s, "a DMA %s bus address 0x%" HWADDR_PRIx " failed: %s",
                        write ? "write to" : "read from", address, reason);
    }
}

/*
 * address_space_map() would serve MMIO through a bounce buffer, and checking
 * beforehand would race with the guest's changes to the memory map. This takes
 * the same reference as it does, for heddle_dma_unmap() to drop.
 */
static void *map_memory(HeddleState *s, hwaddr address, hwaddr *size,
                        bool write)
{
    AddressSpace *as = pci_get_address_space(&s->parent_obj);
    MemoryRegion *mr;
    hwaddr offset;

    RCU_READ_LOCK_GUARD();
    mr = address_space_translate(as, address, &offset, size, write,
                                 MEMTXATTRS_UNSPECIFIED);
    if (!*size || !is_reachable(s, mr, write)) {
        explain_refusal(s, address, write, mr, offset);
        return NULL;
    }
    memory_region_ref(mr);
    return memory_region_get_ram_ptr(mr) + offset;
}

void *heddle_dma_map(void *opaque, uint64_t address, uint64_t *size, bool write)
{
    HeddleState *s = opaque;

    /* An IOMMU answers a bad address with an interrupt, which needs the BQL. */
    if (qatomic_read(&s->behind_iommu)) {
        BQL_LOCK_GUARD();
        return map_memory(s, address, size, write);
    }
    return map_memory(s, address, size, write);
}

static void drop_peer_references(void *opaque)
{
    HeddleState *peer = opaque;

    for (uint32_t n = qatomic_xchg(&peer->spent_references, 0); n; n--) {
        object_unref(peer);
    }
}

void heddle_dma_unmap(void *opaque, void *memory, uint64_t size, bool write)
{
    HeddleState *s = opaque;
    HeddleState *peer;
    ram_addr_t offset;

    RCU_READ_LOCK_GUARD();
    peer = vram_owner(memory_region_from_host(memory, &offset));
    if (!peer) {
        /* This marks the pages dirty, and drops TCG's translations of them. */
        address_space_unmap(pci_get_address_space(&s->parent_obj), memory, size,
                            write, size);
    } else if (qatomic_fetch_inc(&peer->spent_references) == 0) {
        /* Ours may be the last, and only the main loop may finalize a card. */
        aio_bh_schedule_oneshot(qemu_get_aio_context(), drop_peer_references,
                                peer);
    }
}
