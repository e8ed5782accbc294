/* SPDX-License-Identifier: MIT */
/* What the self-contained reports share. */
#ifndef HEDDLE_PRESENT_HTML_H
#define HEDDLE_PRESENT_HTML_H

#include <stdio.h>

/* Up to the heading. The style adds to the common one. */
void html_begin(FILE *file, const char *title, const char *style);
/* Safe in an element or a quoted attribute, in XML too. */
void html_write_text(FILE *file, const char *text);

#endif
