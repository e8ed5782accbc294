# SPDX-License-Identifier: MIT
preset_sources = files('preset.c')
