# SPDX-License-Identifier: MIT
soak = executable('soak', 'client.c', 'soak.c',
  include_directories: top_inc, dependencies: dependency('OpenCL'), build_by_default: false)

test('soak', find_program('soak.sh'), args: [soak, '60', '1'],
  protocol: 'tap', env: test_env, suite: 'soak', timeout: 1800, priority: 5)
