# SPDX-License-Identifier: MIT
libdrm_dep = dependency('libdrm', include_type: 'system')
driver_test = executable('driver_test',
  'allocations.c', 'bind.c', 'buffers.c', 'client.c', 'eviction.c', 'exec.c', 'faults.c',
  'fences.c', 'fixture.c', 'injected.c', 'isolation.c', 'jobs.c', 'long_running.c', 'prime.c',
  'queues.c', 'recovery.c', 'rejections.c', 'reports.c', 'svm.c', 'system.c', 'userptr.c',
  dependencies: [check_dep, libdrm_dep], build_by_default: false)

test('driver-debug', find_program('kunit.sh'), args: driver_test,
  protocol: 'tap', env: test_env, suite: 'driver', timeout: 3600, priority: 10)

# Tests that are tagged "debug" need that kernel.
foreach name, options : {'stock': [], 'iommu': ['--iommu']}
  test('driver-' + name, find_program('env'),
    args: ['CK_EXCLUDE_TAGS=debug', heddle, 'run', options, '--root', '--devices', '2',
      '--vram', '64M', '--', driver_test],
    protocol: 'tap', env: test_env, suite: 'driver', timeout: 1800)
endforeach
