/* SPDX-License-Identifier: MIT */
/* Figures as short texts. */
#ifndef HEDDLE_PRESENT_LABEL_H
#define HEDDLE_PRESENT_LABEL_H

struct label {
    char text[96];
};

struct label label(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
struct label label_bytes(double bytes);
struct label label_time(double ns);
struct label label_number(double number);

#endif
