// SPDX-License-Identifier: MIT
#include "tools/debug/remote.h"

#include "qemu-device/guest/protocol/buffer.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define LAST_WORD_MS 10000
#define ESCAPE       '}'
#define ESCAPE_BITS  0x20

int remote_read(struct remote *remote)
{
    if (!remote_has_input(remote)) {
        ssize_t size =
            TEMP_FAILURE_RETRY(read(remote->socket, remote->input, sizeof(remote->input)));

        if (size <= 0)
            return EOF;
        remote->next = 0;
        remote->end = size;
    }
    return (unsigned char)remote->input[remote->next++];
}

/* If GDB has gone, the next read says so. */
static void write_all(const struct remote *remote, const char *data, size_t size)
{
    for (ssize_t sent; size; data += sent, size -= sent) {
        sent = TEMP_FAILURE_RETRY(send(remote->socket, data, size, MSG_NOSIGNAL));
        if (sent <= 0)
            return;
    }
}

/* A local socket loses nothing, so checksums and acknowledgments go unread. */
bool remote_receive(struct remote *remote, char packet[REMOTE_PACKET_SIZE + 1])
{
    size_t size = 0;
    int byte;

    while ((byte = remote_read(remote)) != '$') {
        if (byte == EOF)
            return false;
    }
    while ((byte = remote_read(remote)) != '#') {
        if (byte == EOF || size == REMOTE_PACKET_SIZE)
            return false;
        packet[size++] = (char)byte;
    }
    packet[size] = '\0';
    remote_read(remote);
    write_all(remote, "+", 1);
    return remote_read(remote) != EOF;
}

void remote_close(struct remote *remote)
{
    if (!remote_has_input(remote))
        poll(&(struct pollfd){.fd = remote->socket, .events = POLLIN}, 1, LAST_WORD_MS);
    close(remote->socket);
}

void remote_send_bytes(struct remote *remote, const char *prefix, const void *data, size_t size)
{
    struct buffer packet = {0};
    uint8_t sum = 0;
    char tail[4];

    buffer_append(&packet, "$", 1);
    buffer_append(&packet, prefix, strlen(prefix));
    for (const char *byte = data; size--; byte++) {
        if (*byte && strchr("$#*}", *byte))
            buffer_append(&packet, (char[]){ESCAPE, (char)(*byte ^ ESCAPE_BITS)}, 2);
        else
            buffer_append(&packet, byte, 1);
    }
    for (size_t i = 1; i < packet.size; i++)
        sum += packet.data[i];
    buffer_append(&packet, tail, snprintf(tail, sizeof(tail), "#%02x", sum));
    write_all(remote, packet.data, packet.size);
    buffer_free(&packet);
}

void remote_send_hex(struct remote *remote, const char *prefix, const void *data, size_t size)
{
    struct buffer text = {0};

    for (size_t i = 0; i < size; i++)
        text.size += snprintf(buffer_reserve(&text, 3), 3, "%02x", ((const uint8_t *)data)[i]);
    remote_send_bytes(remote, prefix, text.data, text.size);
    buffer_free(&text);
}

void remote_send(struct remote *remote, const char *pattern, ...)
{
    char text[256];
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(text, sizeof(text), pattern, arguments);
    va_end(arguments);
    remote_send_bytes(remote, text, NULL, 0);
}

uint64_t take_hex(const char **text)
{
    char *end;
    uint64_t value = strtoull(*text, &end, 16);

    *text = end + (*end != '\0');
    return value;
}

bool decode_hex(const char *text, void *data, size_t size)
{
    for (uint8_t *byte = data; size--; text += 2) {
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return false;
        *byte++ = strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    return true;
}
