/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_VENDORS_H
#define HEDDLE_TOOL_VENDORS_H

/*
 * A value for OCL_ICD_VENDORS that makes Heddle the only platform: a folder with one .icd file,
 * which is the form that both ICD loaders read. The caller owns it.
 */
char *vendors_prepare(void);

#endif
