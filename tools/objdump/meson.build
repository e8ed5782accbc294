# SPDX-License-Identifier: MIT
executable('heddle-objdump', 'main.c',
  dependencies: [binary_tool_dep, isa_dep],
  install: true, install_dir: private_dir)
