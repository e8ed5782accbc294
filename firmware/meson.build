# SPDX-License-Identifier: MIT
firmware_script = files('image.ld')

# Meson knows one target machine a build, so the cross compiler is run as a command.
firmware_build = [
  clang, '--target=riscv64-unknown-elf', '-march=rv64im', '-mabi=lp64', '-mstrict-align',
  '-std=c11', '-O2', '-Wall', '-Wextra', '-Werror', '-ffreestanding', '-nostdlib',
  '-I', meson.project_source_root(),
  '-fuse-ld=lld', '--ld-path=' + find_program('ld.lld-22').full_path(),
  '-Wl,--oformat=binary', '-T', firmware_script, '@INPUT@', '-o', '@OUTPUT@',
]

firmware_image = custom_target('heddle.bin',
  input: ['start.c', 'main.c', 'mailbox.c', 'queue.c', 'packet.c'],
  output: 'heddle.bin',
  command: firmware_build,
  depend_files: firmware_script + files(
    'hardware.h', 'mailbox.h', 'main.h', 'packet.h', 'queue.h',
    '../uapi/heddle_cp.h', '../uapi/heddle_firmware.h', '../uapi/heddle_mmu.h',
    '../uapi/heddle_packet_rules.h', '../uapi/heddle_packets.h', '../uapi/heddle_regs.h',
    '../uapi/heddle_types.h'),
  install: true,
  install_mode: 'rw-r--r--',
  install_dir: 'lib' / 'firmware' / 'heddle')
