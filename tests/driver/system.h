/* SPDX-License-Identifier: MIT */
/* The guest around the cards: sysfs, and the `heddle` command. The second card takes the abuse. */
#ifndef HEDDLE_TESTS_DRIVER_SYSTEM_H
#define HEDDLE_TESTS_DRIVER_SYSTEM_H

#include "tests/driver/client.h"

#define PROGRESS_TIMEOUT "/sys/module/heddle/parameters/progress_timeout_ms"
#define SHARED_TIMEOUT   "/sys/module/heddle/parameters/shared_timeout_ms"
#define REQUEST_TIMEOUT  "/sys/module/heddle/parameters/request_timeout_ms"
#define FIRMWARE_PATH    "/sys/module/firmware_class/parameters/path"
#define PCI_DRIVER       "/sys/bus/pci/drivers/heddle/"
#define SECOND_CARD      "/sys/class/accel/accel1/device"

/* Returns 0 or an errno. */
int try_write_file(const char *path, const char *text);
void set(const char *path, const char *value);
void restore_timeouts(void);

/* The text of these two lasts until the next call of either. */
const char *get(const char *path);
/* Runs `heddle ARGUMENTS`, which must succeed, and returns its output. */
const char *heddle(const char *arguments);

/* That lasts as long. The second gives the number after a key in it, and sizes in bytes. */
const char *fdinfo(const struct client *owner);
uint64_t usage(const struct client *owner, const char *key);

void assert_contains(const char *text, const char *part);
/* Waits until a file has this in it. */
void await_text(const char *path, const char *part);

/* Returns the card's PCI address. */
const char *unbind_second_card(void);
void rebind_second_card(const char *address);

#endif
