// SPDX-License-Identifier: MIT
/* Where a generic pointer points. It is a plain address, and the windows have fixed places. */
#include "compiler/builtins/overload.h"
#include "uapi/heddle_mmu.h"

/* Only the significant bits count: the checker keeps a tag above them. */
static bool is_in_window(const ANYWHERE void *pointer, ulong window)
{
    ulong offset = ((ulong)pointer - window) % (1ul << HEDDLE_VA_BITS);

    return offset < (ulong)(HEDDLE_VA_PRIVATE - HEDDLE_VA_LOCAL);
}

local void *__to_local(ANYWHERE void *pointer)
{
    return (local void *)(is_in_window(pointer, HEDDLE_VA_LOCAL) ? (ulong)pointer : 0);
}

private void *__to_private(ANYWHERE void *pointer)
{
    return is_in_window(pointer, HEDDLE_VA_PRIVATE) ? pointer : NULL;
}

global void *__to_global(ANYWHERE void *pointer)
{
    return (global void *)(__to_local(pointer) || __to_private(pointer) ? 0 : (ulong)pointer);
}

BUILTIN cl_mem_fence_flags get_fence(const ANYWHERE void *pointer)
{
    return is_in_window(pointer, HEDDLE_VA_LOCAL) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(ANYWHERE void *pointer)
{
    return get_fence((const ANYWHERE void *)pointer);
}
