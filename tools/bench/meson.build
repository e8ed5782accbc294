# SPDX-License-Identifier: MIT
install_data('kbuild.sh', rename: 'heddle-kbuild', install_mode: 'rwxr-xr-x', install_dir: private_dir)
install_data('gdb_modules.py', '../setup/common.sh', install_dir: private_dir)
