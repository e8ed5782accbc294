# SPDX-License-Identifier: MIT
subdir('guest')
subdir('heddle')
subdir('hosted')
