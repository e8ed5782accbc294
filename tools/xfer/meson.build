# SPDX-License-Identifier: MIT
xfer_command = static_library('xfer', 'csv.c', 'html.c', 'plot.c', 'results.c', 'summary.c', 'xfer.c',
  dependencies: present_dep)

executable('heddle-xfer-probe', 'probe.c', 'rig.c', '../heddle/common/report.c',
  include_directories: top_inc, dependencies: [dependency('OpenCL'), math_dep],
  install: true, install_dir: private_dir)
