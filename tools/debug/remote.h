/* SPDX-License-Identifier: MIT */
/* The packets of GDB's remote protocol, and its hexadecimal. */
#ifndef HEDDLE_DEBUG_REMOTE_H
#define HEDDLE_DEBUG_REMOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REMOTE_PACKET_SIZE 0x4000
#define REMOTE_INTERRUPT   3

struct remote {
    int socket;
    char input[4096];
    size_t next, end;
};

static inline bool remote_has_input(const struct remote *remote)
{
    return remote->next < remote->end;
}

/* Waits for a byte. EOF if GDB has gone. */
int remote_read(struct remote *remote);
/* Waits for a packet, and ends it with a zero byte. False if GDB has gone. */
bool remote_receive(struct remote *remote, char packet[REMOTE_PACKET_SIZE + 1]);

/* Lets GDB acknowledge the last packet first. */
void remote_close(struct remote *remote);

void remote_send_bytes(struct remote *remote, const char *prefix, const void *data, size_t size);
void remote_send_hex(struct remote *remote, const char *prefix, const void *data, size_t size);
void remote_send(struct remote *remote, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));

/* Reads a number, and moves past it and the separator after it. */
uint64_t take_hex(const char **text);
/* False if the text has fewer bytes. */
bool decode_hex(const char *text, void *data, size_t size);

#endif
