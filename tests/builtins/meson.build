# SPDX-License-Identifier: MIT
test('builtins-overloads', find_program('overloads.sh'),
  args: [builtins_bitcode, files('../../compiler/common/features.c')],
  protocol: 'tap', suite: 'builtins', timeout: 300)

builtins_test_deps = [device_dep, dependency('OpenCL')]
builtins_test_lib = static_library('builtins-test', 'function.c', 'number.c',
  'samples.c', dependencies: builtins_test_deps, build_by_default: false)

# Without forks, the cases of a program share one context and one compiler.
foreach name : [
  'atomic', 'collective', 'common', 'convert', 'image_address', 'image_format', 'image_sharing',
  'integer', 'lock', 'math', 'memory', 'pipe', 'printf',
]
  program = executable(name + '_test', name + '_test.c',
    dependencies: builtins_test_deps, link_with: builtins_test_lib, build_by_default: false)
  foreach engine : name in ['collective', 'image_sharing', 'lock', 'pipe'] ? ['auto', 'jit'] : ['auto']
    test('builtins-' + name + (engine == 'jit' ? '-jit' : ''), find_program('env'),
      args: ['CK_FORK=no', heddle, 'run', '--hosted', '--engine', engine, '--', program],
      protocol: 'tap', env: test_env, suite: 'builtins', timeout: 900)
  endforeach
endforeach
