# SPDX-License-Identifier: MIT
firmware_script = files('image.ld')

# Meson knows one target machine a build, so the cross compiler is run as a command.
firmware_build = [
  clang, '--target=riscv64-unknown-elf', '-march=rv64im', '-mabi=lp64', '-mstrict-align',
  '-std=c11', '-O2', '-g', '-Wall', '-Wextra', '-Werror', '-ffreestanding', '-nostdlib',
  '-I', meson.project_source_root(),
  '-fuse-ld=lld', '--ld-path=' + find_program('ld.lld-22').full_path(),
  '-T', firmware_script, '@INPUT@', '-o', '@OUTPUT@',
]

# Not installed; it names the function behind a HEDDLE_REG_FW_CRASH_PC.
firmware_elf = custom_target('heddle.elf',
  input: ['start.c', 'main.c', 'mailbox.c', 'queue.c', 'packet.c', 'complain.c'],
  output: 'heddle.elf',
  command: firmware_build,
  depend_files: firmware_script + files(
    'complain.h', 'hardware.h', 'mailbox.h', 'main.h', 'packet.h', 'queue.h',
    '../uapi/heddle_cp.h', '../uapi/heddle_firmware.h', '../uapi/heddle_mmu.h',
    '../uapi/heddle_packet_rules.h', '../uapi/heddle_packets.h', '../uapi/heddle_regs.h',
    '../uapi/heddle_types.h'))

firmware_image = custom_target('heddle.bin',
  input: firmware_elf,
  output: 'heddle.bin',
  command: [find_program('llvm-objcopy-22'), '-O', 'binary', '@INPUT@', '@OUTPUT@'],
  install: true,
  install_mode: 'rw-r--r--',
  install_dir: 'lib' / 'firmware' / 'heddle')
