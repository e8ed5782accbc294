# SPDX-License-Identifier: MIT
# Small programs that put other people's libraries to work.
alias_target('conformance-programs',
  executable('clfft_transform', 'programs/clfft_transform.c',
    include_directories: top_inc, link_with: example_lib,
    dependencies: [example_deps, dependency('clFFT')], build_by_default: false),
  executable('boost_sort', 'programs/boost_sort.cpp',
    dependencies: example_deps, override_options: ['optimization=0', 'debug=false'],
    build_by_default: false))
