# SPDX-License-Identifier: MIT
foreach name : ['options', 'plan', 'stream']
  test('run-' + name,
    executable(name + '_test', name + '_test.c',
      dependencies: [check_dep, json_dep], link_with: heddle_tool, build_by_default: false),
    protocol: 'tap', env: test_env, suite: 'run')
endforeach

write_mapped = executable('write_mapped', 'write_mapped.c', build_by_default: false)

foreach name : ['cards', 'command', 'developing', 'failures', 'files', 'kept', 'process', 'streams', 'terminal']
  test('run-' + name, find_program(name + '.sh'), args: name == 'files' ? [write_mapped] : [],
    protocol: 'tap', env: test_env, suite: 'run', timeout: 600)
endforeach
