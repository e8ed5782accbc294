/* SPDX-License-Identifier: MIT */
/* The model in the test's own process, with a host that checks it and can be made awkward. */
#ifndef TESTS_DEVICE_EMBEDDED_H
#define TESTS_DEVICE_EMBEDDED_H

#include "qemu-device/model.h"
#include "tests/device/driver.h"
#include "uapi/heddle_trace.h"

#include <stdatomic.h>

#define VRAM_SIZE     (256 * MIB)
#define COMPUTE_UNITS 4

extern uint8_t *vram;

/* While set, DMA reaches no further than the end of a page at a time, as behind an IOMMU. */
extern atomic_bool dma_by_page;
/* While dma_held is set, a thread that starts DMA or a scrub sets dma_waiting and stands still. */
extern atomic_bool dma_held, dma_waiting;

/* Returns NULL, or why the model refused. A null config.vram stands for the machine's own. */
const char *card_try_create(struct heddle_model_config config);
void card_create(unsigned threads);
/* Destroys the card whatever it is doing, and checks that it gave everything back. */
void card_destroy(void);
void card_reset(void);
void card_inject(unsigned fault);

/* Adds a case whose tests start with a card of two threads, and with driver_start() done. */
TCase *add_running_case(Suite *suite, const char *name);

/* While memory is forbidden, any access to VRAM or DMA to guest RAM kills the test. */
void forbid_memory(bool forbidden);

unsigned traced(enum heddle_trace_event event);
/* Pieces of guest RAM that the card has mapped and not yet given back. */
int open_dma_windows(void);
/* The processor time that the card's threads have used. */
uint64_t card_cpu_ns(void);

#endif
