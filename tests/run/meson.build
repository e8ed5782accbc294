# SPDX-License-Identifier: MIT
foreach name : ['options', 'plan', 'stream']
  test('run-' + name,
    executable(name + '_test', name + '_test.c',
      dependencies: check_dep, link_with: heddle_tool, build_by_default: false),
    protocol: 'tap', env: test_env, suite: 'run')
endforeach
