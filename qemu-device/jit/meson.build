# SPDX-License-Identifier: MIT
jit_sources = files(
  'handover.c', 'helpers.c', 'jit.c', 'queue.c', 'runner.c', 'tally.c', 'trampoline.c',
  'translation.c', 'window.c', '../host/host.c',
)
jit_dep = declare_dependency(
  link_with: static_library('jit', jit_sources,
    c_args: '-fno-strict-aliasing', dependencies: simt_dep, pic: true, gnu_symbol_visibility: 'hidden'),
  dependencies: simt_dep)

subdir('translator')
