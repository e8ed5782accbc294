# SPDX-License-Identifier: MIT
isa_dep = declare_dependency(
  link_with: static_library('isa', 'decode.c', 'disassemble.c',
    include_directories: top_inc, dependencies: threads_dep,
    pic: true, gnu_symbol_visibility: 'hidden'),
  include_directories: top_inc,
  dependencies: [threads_dep, math_dep])
