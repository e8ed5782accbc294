# SPDX-License-Identifier: MIT
foreach name : ['cache', 'components', 'inputs', 'output', 'routines']
  test('compiler-' + name, find_program(name + '.sh'),
    protocol: 'tap', env: test_env, suite: 'compiler', timeout: 600)
endforeach

test('compiler-lines',
  executable('lines_test', 'lines_test.c', build_by_default: false,
    dependencies: [check_dep, binary_reader_dep]),
  protocol: 'tap', env: test_env, suite: 'compiler')

# Without forks, the cases of a program share one context and one compiler.
foreach name : ['features', 'options', 'wide']
  program = executable(name + '_test', name + '_test.c',
    dependencies: [device_dep, dependency('OpenCL')], build_by_default: false)
  test('compiler-' + name, find_program('env'),
    args: ['CK_FORK=no', heddle, 'run', '--hosted', '--', program],
    protocol: 'tap', env: test_env, suite: 'compiler', timeout: 600)
endforeach
