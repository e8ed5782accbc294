# SPDX-License-Identifier: MIT
foreach name : ['commands', 'references']
  test('docs-' + name, find_program(name + '.py'),
    protocol: 'tap', env: test_env, suite: 'docs', timeout: 1800, priority: 5)
endforeach
