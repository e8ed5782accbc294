# SPDX-License-Identifier: MIT
test('stable', find_program('stable.sh'), protocol: 'tap', env: test_env, suite: 'stable', timeout: 600)
