/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_SMI_H
#define HEDDLE_TOOL_SMI_H

int smi_main(int argc, char **argv);

#endif
