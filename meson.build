# SPDX-License-Identifier: MIT
# Builds user space. The Makefile configures it in build/meson and stages it in build/.
project('heddle', 'c', 'cpp',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=c11', 'cpp_std=c++17', 'buildtype=debugoptimized',
    'warning_level=2', 'werror=true', 'prefix=/', 'libdir=lib',
  ])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DHEDDLE_VERSION="@0@"'.format(meson.project_version()),
  language: ['c', 'cpp'])

# Includes are spelled from the top of the tree, so each one shows which layer it reaches.
top_inc = include_directories('.')

# Heddle's parts find one another relative to their own file, so the staged tree can move.
private_dir = 'lib' / 'heddle'

threads_dep = dependency('threads')
math_dep = cc.find_library('m')
clang = find_program('clang-22')
llvm_config = find_program('llvm-config', 'llvm-config-22')
llvm_root = run_command(llvm_config, '--prefix', check: true).stdout().strip()
llvm_lib = llvm_root / 'lib'
llvm_args = ['-isystem', llvm_root / 'include']

subdir('kmod/core')
subdir('firmware')
subdir('qemu-device')
subdir('compiler')
subdir('libruntime')
subdir('presets')
subdir('tools')
subdir('examples')
if get_option('tests')
  subdir('tests')
endif
