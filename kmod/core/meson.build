# SPDX-License-Identifier: GPL-2.0 OR MIT
# The part of the driver that also runs in user space. The top-level Kbuild builds it for the kernel.
kmod_core_dep = declare_dependency(
  link_with: static_library('kmod-core',
    'heddle_fw_image.c', 'heddle_hw.c', 'heddle_pt.c', 'heddle_residency.c',
    'heddle_ring.c',
    include_directories: top_inc, gnu_symbol_visibility: 'hidden', pic: true),
  include_directories: top_inc)
