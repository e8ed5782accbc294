# SPDX-License-Identifier: MIT
debug_command = static_library('debug',
  'breakpoints.c', 'card.c', 'condition.c', 'debug.c', 'documents.c', 'execution.c', 'registers.c',
  'remote.c', 'stub.c',
  dependencies: [present_dep, binary_reader_dep])
