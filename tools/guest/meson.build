# SPDX-License-Identifier: MIT
# What the host's and the guest's side of `heddle run` have in common.
guest_protocol = static_library('guest-protocol',
  'buffer.c', 'channel.c', 'path.c', 'plan.c', 'relay.c', 'stream.c',
  include_directories: top_inc)

# Static, since it starts before the host's libraries are within reach.
executable('heddle-init',
  'command.c', 'init.c', 'mounts.c', 'serve.c', 'slots.c',
  include_directories: top_inc,
  link_with: guest_protocol,
  link_args: '-static',
  install: true, install_dir: private_dir)
