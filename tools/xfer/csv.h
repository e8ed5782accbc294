/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_XFER_CSV_H
#define HEDDLE_XFER_CSV_H

#include "tools/xfer/results.h"

#include <stdio.h>

/* The subject is a struct results. */
void write_csv(FILE *file, const void *subject);

#endif
