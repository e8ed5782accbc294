# SPDX-License-Identifier: MIT
qemu_machine = static_library('qemu-machine', 'card.c', 'iommu.c', 'qemu.c',
  dependencies: check_dep, build_by_default: false)

foreach name : ['pci', 'bus', 'peer']
  test('qtest-' + name,
    executable(name + '_test', name + '_test.c', link_whole: qemu_machine,
      dependencies: test_driver_dep, build_by_default: false),
    depends: test_driver_files, protocol: 'tap', env: test_env, suite: 'qtest', timeout: 600)
endforeach
