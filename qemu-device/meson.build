# SPDX-License-Identifier: MIT
subdir('isa')
subdir('simt')
