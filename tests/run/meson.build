# SPDX-License-Identifier: MIT
foreach name : ['file_server', 'options', 'plan', 'stream']
  test('run-' + name,
    executable(name + '_test', name + '_test.c',
      dependencies: [check_dep, json_dep], link_with: heddle_tool, build_by_default: false),
    protocol: 'tap', env: test_env, suite: 'run')
endforeach

file_users = [
  executable('write_mapped', 'write_mapped.c', build_by_default: false),
  executable('random_files', 'random_files.c',
    dependencies: dependency('libxxhash'), build_by_default: false),
]
test('run-sharing', find_program('sharing.py'),
  protocol: 'tap', env: test_env, suite: 'run', timeout: 600)

foreach name : ['bench', 'cards', 'command', 'developing', 'failures', 'files', 'kept', 'newest', 'process',
    'streams', 'terminal']
  test('run-' + name, find_program(name + '.sh'), args: name == 'files' ? file_users : [],
    protocol: 'tap', env: test_env, suite: 'run', timeout: 600)
endforeach

test('run-translations', find_program('translations.sh'), args: launcher,
  protocol: 'tap', env: test_env, suite: 'run', timeout: 600)
