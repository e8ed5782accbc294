/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_KEPT_H
#define HEDDLE_TOOL_KEPT_H

/*
 * How commands find the guest that `heddle up` keeps. A private folder in Heddle's cache holds the
 * keeper's socket, and a file of its settings, which it keeps locked for as long as it lives.
 */

#include "tools/heddle/options/options.h"

/* Makes this process the keeper. Returns its listening socket, or -1 if there is a keeper. */
int kept_listen(const struct run_options *options);

/*
 * Returns a non-blocking socket, and gives the options the guest's values; or -1 if no guest is up.
 * Exits if the one that is will not do.
 */
int kept_connect(struct run_options *options);

bool kept_is_up(void);
/* Ends the keeper and waits for that. Returns false if there was none. */
bool kept_end(void);

#endif
