# SPDX-License-Identifier: MIT
# All but main(), so that the tests can link it.
heddle_tool = static_library('heddle-tool',
  'check.c', 'control.c', 'debugger.c', 'dump.c', 'folders.c', 'guest.c', 'initramfs.c', 'inject.c',
  'inside.c', 'keeper.c', 'kept.c', 'kernel.c', 'log.c', 'machine.c', 'options.c', 'planner.c',
  'preset_file.c', 'program.c', 'qemu.c', 'qmp.c', 'report.c', 'request.c', 'run.c', 'session.c',
  'smi.c', 'stage.c', 'terminal.c', 'watch.c', preset_sources,
  include_directories: top_inc,
  link_with: guest_protocol,
  dependencies: [dependency('libkmod'), json_dep])

executable('heddle', 'main.c',
  include_directories: top_inc,
  link_with: [heddle_tool, debug_command, prof_command, xfer_command],
  install: true)
