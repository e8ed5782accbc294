/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_XFER_HTML_H
#define HEDDLE_XFER_HTML_H

#include "tools/xfer/results.h"

#include <stdio.h>

/* One page that needs no other file, and has no script. */
/* The subject is a struct results. */
void write_html(FILE *file, const void *subject);

#endif
