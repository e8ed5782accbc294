# SPDX-License-Identifier: MIT
foreach place, options : {'guest': [], 'hosted': ['--hosted']}
  test('examples-' + place, find_program('env'),
    args: [heddle, 'run', options, '--', stage_dir / examples_dir / 'run-all'],
    protocol: 'tap', env: test_env, suite: 'examples', timeout: 900)
endforeach
