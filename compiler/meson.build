# SPDX-License-Identifier: MIT
subdir('builtins')
