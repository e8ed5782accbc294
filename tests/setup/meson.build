# SPDX-License-Identifier: MIT
foreach name : ['cache', 'harness']
  test('setup-' + name, find_program(name + '_test.sh'), protocol: 'tap', env: test_env,
    suite: 'setup', timeout: 300)
endforeach
