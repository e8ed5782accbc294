# SPDX-License-Identifier: MIT
subdir('cc')
subdir('guest')
subdir('heddle')
subdir('hosted')
subdir('objdump')
