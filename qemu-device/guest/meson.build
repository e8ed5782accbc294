# SPDX-License-Identifier: MIT
# What the host's and the guest's side of `heddle run` have in common.
guest_protocol = static_library('guest-protocol',
  'protocol/buffer.c', 'protocol/channel.c', 'protocol/kernel_log.c', 'protocol/path.c',
  'protocol/plan.c', 'protocol/relay.c', 'protocol/stream.c', 'protocol/tunnel.c',
  include_directories: top_inc)

# Static, since it starts before the host's libraries are within reach.
executable('heddle-init',
  'init/command.c', 'init/compiler.c', 'init/driver.c', 'init/init.c', 'init/mounts.c',
  'init/rescue.c', 'init/serve.c', 'init/slots.c', 'init/threads.c',
  include_directories: top_inc,
  link_with: guest_protocol,
  dependencies: threads_dep,
  link_args: '-static',
  install: true, install_dir: private_dir)

executable('heddle-files',
  'files/attributes.c', 'files/caching.c', 'files/caller.c', 'files/contents.c', 'files/handles.c',
  'files/locks.c', 'files/main.c', 'files/names.c', 'files/node.c', 'files/owner.c',
  'files/request.c', 'files/view.c', 'files/wal.c',
  include_directories: top_inc,
  link_with: guest_protocol,
  dependencies: dependency('glib-2.0', include_type: 'system'),
  install: true, install_dir: private_dir)
