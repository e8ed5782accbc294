# SPDX-License-Identifier: MIT
launcher = executable('launch', 'launch.c', link_with: example_lib, include_directories: top_inc,
  dependencies: example_deps, build_by_default: false)

foreach name : ['check', 'debug', 'prof', 'stats']
  test('tools-' + name, find_program(name + '.sh'), args: launcher,
    protocol: 'tap', env: test_env, suite: 'tools', timeout: 1800)
endforeach
