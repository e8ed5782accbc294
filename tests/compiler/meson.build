# SPDX-License-Identifier: MIT
foreach name : ['cache', 'inputs', 'output']
  test('compiler-' + name, find_program(name + '.sh'),
    protocol: 'tap', env: test_env, suite: 'compiler', timeout: 600)
endforeach
