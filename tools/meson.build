# SPDX-License-Identifier: MIT
subdir('heddle')
subdir('guest')
subdir('hosted')
