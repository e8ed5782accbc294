# SPDX-License-Identifier: MIT
subdir('cc')
subdir('guest')
subdir('xfer')
subdir('heddle')
subdir('hosted')
subdir('objdump')
