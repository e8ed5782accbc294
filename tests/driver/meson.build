# SPDX-License-Identifier: MIT
test('driver-kunit', find_program('kunit.sh'),
  protocol: 'tap', env: test_env, suite: 'driver', timeout: 600)

driver_test = executable('driver_test',
  'bind.c', 'buffers.c', 'client.c', 'faults.c', 'fences.c', 'fixture.c', 'isolation.c', 'jobs.c',
  'prime.c', 'queues.c', 'recovery.c', 'rejections.c', 'userptr.c',
  dependencies: [check_dep, dependency('libdrm', include_type: 'system')], build_by_default: false)

# The KUnit kernel checks locks, lists and scatterlists, and lets root reach the registers.
foreach kernel, excluded : {'stock': 'registers', 'kunit': ''}
  test('driver-ioctls-' + kernel, find_program('env'),
    args: ['CK_EXCLUDE_TAGS=' + excluded, heddle, 'run', '--kernel', kernel, '--root',
      '--devices', '2', '--vram', '64M', '--', driver_test],
    protocol: 'tap', env: test_env, suite: 'driver', timeout: 900)
endforeach
