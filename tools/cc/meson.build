# SPDX-License-Identifier: MIT
binary_tool_dep = declare_dependency(
  link_with: static_library('binary-tool', 'file.c', '../heddle/common/report.c',
    include_directories: top_inc),
  dependencies: compiler_dep)

executable('heddle-cc', 'main.c',
  dependencies: binary_tool_dep,
  install: true, install_dir: private_dir)
