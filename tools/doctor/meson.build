# SPDX-License-Identifier: MIT
install_data('doctor.sh', rename: 'heddle-doctor', install_mode: 'rwxr-xr-x', install_dir: private_dir)
install_data('../package/parts.txt', install_dir: private_dir)
