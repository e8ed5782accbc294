# SPDX-License-Identifier: MIT
foreach name : ['cache', 'inputs', 'output']
  test('compiler-' + name, find_program(name + '.sh'),
    protocol: 'tap', env: test_env, suite: 'compiler', timeout: 600)
endforeach

test('compiler-lines',
  executable('lines_test', 'lines_test.c', build_by_default: false,
    dependencies: [check_dep, binary_reader_dep]),
  protocol: 'tap', env: test_env, suite: 'compiler')
