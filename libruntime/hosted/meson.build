# SPDX-License-Identifier: MIT
# Never unloaded: its threads run until the process ends.
shared_library('heddle-hosted', 'backing.c', 'buffers.c', 'card.c', 'driver.c', 'faults.c',
  'handles.c', 'jobs.c', 'residency.c', 'space.c', 'vram.c',
  include_directories: top_inc,
  dependencies: [kmod_core_dep, model_dep, threads_dep,
    dependency('libdrm').partial_dependency(compile_args: true)],
  # ThreadSanitizer would take a tail call to unlock a mutex for the caller's own.
  c_args: '-fno-optimize-sibling-calls',
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  install: true, install_dir: private_dir, install_rpath: '$ORIGIN')
