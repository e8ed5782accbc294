# SPDX-License-Identifier: MIT
# `make bench` takes the times. The test here only has the measurements check their results.
measure = executable('measure', 'launch.c', 'main.c', 'overheads.c', 'workloads.c',
  include_directories: top_inc, link_with: example_lib, dependencies: example_deps,
  build_by_default: false)
configure_file(input: 'kernels.cl', output: 'kernels.cl', copy: true)
alias_target('bench-programs', measure)

test('bench-results', find_program('results.sh'), args: measure,
  protocol: 'tap', env: test_env, suite: 'bench', timeout: 900)
