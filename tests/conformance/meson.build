# SPDX-License-Identifier: MIT
# Small programs that put other people's libraries to work; `make conformance` installs those.
conformance_programs = []

clfft_dep = dependency('clFFT', required: false)
if clfft_dep.found()
  conformance_programs += executable('clfft_transform', 'programs/clfft_transform.c',
    include_directories: top_inc, link_with: example_lib, dependencies: [example_deps, clfft_dep],
    build_by_default: false)
endif

if meson.get_compiler('cpp').has_header('boost/compute.hpp')
  conformance_programs += executable('boost_sort', 'programs/boost_sort.cpp',
    dependencies: example_deps, override_options: ['optimization=0', 'debug=false'],
    build_by_default: false)
endif

javac = find_program('javac', required: false)
jna = '/usr/share/java/jna.jar'
if javac.found() and import('fs').exists(jna)
  conformance_programs += custom_target('JnaVectorAdd',
    input: 'programs/JnaVectorAdd.java', output: 'JnaVectorAdd.class',
    command: [javac, '-Xlint:all,-path', '-Werror', '-cp', jna, '-d', '@OUTDIR@', '@INPUT@'])
endif

if conformance_programs.length() > 0
  alias_target('conformance-programs', conformance_programs)
endif
