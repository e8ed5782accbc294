# SPDX-License-Identifier: MIT
# What the host's and the guest's side of `heddle run` have in common.
guest_protocol = static_library('guest-protocol',
  'protocol/buffer.c', 'protocol/channel.c', 'protocol/path.c', 'protocol/plan.c',
  'protocol/relay.c', 'protocol/stream.c',
  include_directories: top_inc)

# Static, since it starts before the host's libraries are within reach.
executable('heddle-init',
  'init/command.c', 'init/init.c', 'init/mounts.c', 'init/serve.c', 'init/slots.c',
  include_directories: top_inc,
  link_with: guest_protocol,
  link_args: '-static',
  install: true, install_dir: private_dir)
