# SPDX-License-Identifier: MIT
foreach name : ['install', 'deb', 'doctor']
  test('package-' + name, find_program(name + '.sh'),
    protocol: 'tap', env: test_env, suite: 'package', timeout: 600, priority: name == 'deb' ? 5 : 0)
endforeach
