# SPDX-License-Identifier: MIT
# All but main(), so that the tests can link it.
heddle_tool = static_library('heddle-tool',
  'folders.c', 'guest.c', 'initramfs.c', 'keeper.c', 'kept.c', 'log.c', 'machine.c', 'options.c',
  'planner.c', 'program.c', 'qemu.c', 'report.c', 'request.c', 'run.c', 'session.c', 'stage.c',
  'terminal.c',
  include_directories: top_inc,
  link_with: guest_protocol,
  dependencies: dependency('libkmod'))

executable('heddle', 'main.c',
  include_directories: top_inc,
  link_with: heddle_tool,
  install: true)
