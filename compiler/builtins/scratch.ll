; SPDX-License-Identifier: MIT
; See intrinsics.h. In OpenCL C only a kernel can declare local memory.
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-unknown-unknown"

@scratch = internal addrspace(3) global [32 x i64] undef, align 8

define ptr addrspace(3) @__heddle_group_scratch() alwaysinline nounwind {
  ret ptr addrspace(3) @scratch
}
