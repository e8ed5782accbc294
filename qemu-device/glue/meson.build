# SPDX-License-Identifier: GPL-2.0-or-later
# Read by QEMU's build, in which this folder is hw/heddle.
system_ss.add(when: 'CONFIG_HEDDLE', if_true: files(
  'complain.c', 'dma.c', 'heddle.c', 'host.c', 'inject.c'))
system_ss.add(when: ['CONFIG_HEDDLE', 'CONFIG_VIRTIO_PCI'], if_true: files('files.c'))
