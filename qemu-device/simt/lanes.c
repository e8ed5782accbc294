// SPDX-License-Identifier: MIT
/* The handlers that gain nothing from vectors, and the choice between the builds of the others. */
#include "qemu-device/simt/lanes.h"

#include <pthread.h>

#define FENCE_WRITES_BEFORE 0x10
#define FENCE_READS_AFTER   0x02

static struct simt_lanes portable_lanes;
static struct simt_lanes host_lanes;

static uint32_t leave(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    (void)warp;
    (void)op;
    return mask;
}

static uint32_t refuse(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    bool trap = op->code == ISA_EBREAK || op->code == ISA_UNIMP || op->code == ISA_ECALL;

    return simt_warp_fault(warp, op, simt_first_lane(mask),
                           trap ? HEDDLE_STATUS_TRAP : HEDDLE_STATUS_ILLEGAL_INSTRUCTION, 0);
}

static uint32_t fence(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    (void)warp;
    (void)mask;
    if (op->imm & FENCE_WRITES_BEFORE && op->imm & FENCE_READS_AFTER)
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_thread_fence(memory_order_acq_rel);
    return 0;
}

static void install_common(struct simt_lanes *lanes)
{
    static const uint16_t leaving[] = {ISA_JAL,         ISA_JALR,  ISA_HD_EXIT, ISA_HD_BARRIER,
                                       ISA_HD_WBARRIER, SIMT_GOTO, SIMT_LATCH};

    for (unsigned op = 0; op < ISA_OP_COUNT; op++)
        lanes->handlers[op] = refuse;
    for (size_t i = 0; i < sizeof(leaving) / sizeof(*leaving); i++)
        lanes->handlers[leaving[i]] = leave;
    lanes->handlers[ISA_FENCE] = lanes->handlers[ISA_FENCE_TSO] = fence;
    lanes->handlers[ISA_HD_READ] = lanes->handlers[ISA_HD_WRITE] = simt_texture_handler;
}

#define INSTALL(file, build) simt_##file##_##build(lanes);

static void install(void)
{
    struct simt_lanes *lanes = &portable_lanes;

    install_common(lanes);
    SIMT_LANES_FILES(INSTALL, portable)

    host_lanes = portable_lanes;
    lanes = &host_lanes;
    if (__builtin_cpu_supports("x86-64-v4")) {
        SIMT_LANES_FILES(INSTALL, avx512)
    } else if (__builtin_cpu_supports("x86-64-v3")) {
        SIMT_LANES_FILES(INSTALL, avx2)
    }
}

const struct simt_lanes *simt_lanes(bool portable)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;

    pthread_once(&installed, install);
    return portable ? &portable_lanes : &host_lanes;
}
