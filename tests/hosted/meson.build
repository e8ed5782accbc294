# SPDX-License-Identifier: MIT
test('hosted-driver',
  executable('test_hosted', 'test_hosted.c', build_by_default: false,
    dependencies: [check_dep, dependency('libdrm').partial_dependency(compile_args: true)]),
  protocol: 'tap', env: test_env, suite: 'hosted', timeout: 300)
