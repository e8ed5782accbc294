// SPDX-License-Identifier: MIT
/* QEMU's machine protocol: one JSON object a line, with events mixed in among the replies. */
#include "tools/heddle/machine/qmp.h"

#include "qemu-device/guest/protocol/path.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define REPLY_LIMIT_MS 60000

static json_object *receive(struct qmp *qmp)
{
    struct buffer *incoming = &qmp->incoming;
    char *end;

    while (!incoming->size || !(end = memchr(incoming->data, '\n', incoming->size))) {
        if (poll(&(struct pollfd){qmp->fd, POLLIN, 0}, 1, REPLY_LIMIT_MS) <= 0)
            return NULL;
        ssize_t count = read(qmp->fd, buffer_reserve(incoming, BUFSIZ), BUFSIZ);
        if (count <= 0)
            return NULL;
        incoming->size += count;
    }
    *end = '\0';
    json_object *message = json_tokener_parse(incoming->data);
    buffer_consume(incoming, end + 1 - incoming->data);
    return message;
}

static bool send_command(const struct qmp *qmp, const char *command, json_object *arguments)
{
    json_object *message = json_object_new_object();
    size_t size;

    json_object_object_add(message, "execute", json_object_new_string(command));
    if (arguments)
        json_object_object_add(message, "arguments", arguments);
    const char *text = json_object_to_json_string_length(message, JSON_C_TO_STRING_PLAIN, &size);
    bool sent = send(qmp->fd, text, size, MSG_NOSIGNAL) == (ssize_t)size;
    json_object_put(message);
    return sent;
}

static char *exchange(struct qmp *qmp, const char *command, json_object *arguments,
                      json_object **result)
{
    if (!send_command(qmp, command, arguments))
        return format("cannot reach QEMU: %m");

    for (json_object *message; (message = receive(qmp));) {
        json_object *value = json_object_object_get(message, "return");
        json_object *error = json_object_object_get(message, "error");
        bool is_reply = value || error;
        char *complaint =
            error ? format("%s", json_object_get_string(json_object_object_get(error, "desc")))
                  : NULL;

        if (value && result)
            *result = json_object_get(value);
        json_object_put(message);
        if (is_reply)
            return complaint;
    }
    return format("QEMU did not answer '%s'", command);
}

char *qmp_call(struct qmp *qmp, const char *command, json_object *arguments, json_object **result)
{
    char *complaint = qmp->greeted ? NULL : exchange(qmp, "qmp_capabilities", NULL, NULL);

    if (complaint) {
        json_object_put(arguments);
        return complaint;
    }
    qmp->greeted = true;
    return exchange(qmp, command, arguments, result);
}
