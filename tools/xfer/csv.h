/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_XFER_CSV_H
#define HEDDLE_XFER_CSV_H

#include "tools/xfer/results.h"

#include <stdio.h>

void write_csv(FILE *file, const struct results *results);

#endif
