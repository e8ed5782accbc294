/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_FW_MAIN_H
#define HEDDLE_FW_MAIN_H

_Noreturn void firmware_main(void);

#endif
