# SPDX-License-Identifier: MIT
runtime_sources = files(
  'absent.c', 'dispatch.c',
  'card/client.c', 'card/drivers.c', 'card/drm_driver.c', 'card/heap.c', 'card/region.c',
  'commands/channel.c', 'commands/command.c', 'commands/edges.c', 'commands/graph.c',
  'commands/job.c', 'commands/marker.c', 'commands/model_clock.c', 'commands/timeline.c',
  'commands/wait.c',
  'images/format.c', 'images/image.c', 'images/image_commands.c', 'images/sampler.c',
  'memory/copy.c', 'memory/host_transfer.c', 'memory/mapping.c', 'memory/place.c',
  'memory/storage.c', 'memory/svm.c', 'memory/svm_commands.c',
  'objects/buffer.c', 'objects/context.c', 'objects/device.c', 'objects/device_info.c',
  'objects/event.c', 'objects/memory.c', 'objects/object.c', 'objects/pipe.c',
  'objects/platform.c', 'objects/queue.c',
  'programs/arguments.c', 'programs/build.c', 'programs/kernel.c', 'programs/kernel_info.c',
  'programs/launch.c', 'programs/module.c', 'programs/native_kernel.c', 'programs/printf.c',
  'programs/program.c', 'programs/program_info.c', 'programs/range.c', 'programs/spirv.c',
  'programs/sub_groups.c',
  'support/info.c', 'support/process.c', 'support/stream.c', 'support/worker.c',
  'tools/findings.c', 'tools/inspection.c', 'tools/log.c', 'tools/tool.c', 'tools/written.c',
)
runtime_libraries = [compiler_dep, dependency('libdrm'), dependency('dl'), threads_dep, math_dep]
runtime_lib = static_library('heddle-runtime', runtime_sources,
  include_directories: top_inc, dependencies: runtime_libraries,
  c_args: '-fno-semantic-interposition', pic: true)

# The loader defines the same names, so calls within the library must stay within it. Its threads
# outlive a dlclose().
runtime_link_args = ['-Wl,-Bsymbolic', '-Wl,-z,nodelete']
version_script = '-Wl,--version-script=' + meson.current_source_dir()

shared_module('heddle-opencl',
  link_whole: runtime_lib, dependencies: runtime_libraries,
  link_args: runtime_link_args + [version_script / 'icd.map'], link_depends: 'icd.map',
  install: true, install_dir: private_dir)

opencl_dep = declare_dependency(
  link_with: shared_library('OpenCL',
    link_whole: runtime_lib, dependencies: runtime_libraries, soversion: '1',
    link_args: runtime_link_args + [version_script / 'libOpenCL.map', '-Wl,--undefined-version'],
    link_depends: 'libOpenCL.map', install: true))
