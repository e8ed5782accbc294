# SPDX-License-Identifier: MIT
isa_sources = files('decode.c', 'disassemble.c')
isa_dep = declare_dependency(
  link_with: static_library('isa', isa_sources,
    include_directories: top_inc, dependencies: threads_dep,
    pic: true, gnu_symbol_visibility: 'hidden'),
  include_directories: top_inc,
  dependencies: [threads_dep, math_dep])
