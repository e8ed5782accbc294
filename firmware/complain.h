/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_FW_COMPLAIN_H
#define HEDDLE_FW_COMPLAIN_H

/*
 * Says what the driver did wrong; never what a driver's user can cause, such as a bad packet.
 * The format knows %s, %lu and %lx.
 */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
