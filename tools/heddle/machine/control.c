// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/control.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/machine/machine.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define INJECTION_ACTION(id, name, description) [HEDDLE_INJECT_##id] = {name, description},

const struct control_action control_actions[CONTROL_ACTION_COUNT] = {
    [CONTROL_UNPLUG] = {"unplug", "the slot's button is pressed, and the guest lets the card go"},
    [CONTROL_PLUG] = {"plug", "a new card is put into the empty slot"},
    HEDDLE_INJECTION_LIST(INJECTION_ACTION)};

static char *act(struct qmp *qmp, const struct run_options *options, uint32_t action, uint32_t card)
{
    if (action >= CONTROL_ACTION_COUNT)
        return format("there is no action %" PRIu32, action);
    if (card >= options->devices)
        return format("there is no card %" PRIu32 "; the guest has %" PRIu64, card,
                      options->devices);
    if (action == CONTROL_PLUG)
        return qmp_call(qmp, "device_add", machine_card(options, card), NULL);

    json_object *arguments = json_object_new_object();
    char id[32];

    snprintf(id, sizeof(id), CARD_ID, card);
    if (action == CONTROL_UNPLUG) {
        json_object_object_add(arguments, "id", json_object_new_string(id));
        return qmp_call(qmp, "device_del", arguments, NULL);
    }
    json_object_object_add(arguments, "path", json_object_new_string(id));
    json_object_object_add(arguments, "property", json_object_new_string(HEDDLE_INJECT_PROPERTY));
    json_object_object_add(arguments, "value",
                           json_object_new_string(control_actions[action].name));
    return qmp_call(qmp, "qom-set", arguments, NULL);
}

void control_serve(struct control *control, struct qmp *qmp, const struct run_options *options)
{
    struct control_request *request = &control->request;
    ssize_t count = read(control->fd, (char *)request + control->received,
                         sizeof(*request) - control->received);

    if (count == 0 || (count < 0 && errno != EAGAIN)) {
        close(control->fd);
        control->fd = -1;
    }
    if (count <= 0)
        return;
    control->received = (control->received + count) % sizeof(*request);
    if (control->received)
        return;

    struct control_reply reply = {.tag = request->tag};
    char *complaint = act(qmp, options, request->action, request->card);
    snprintf(reply.complaint, sizeof(reply.complaint), "%s", complaint ?: "");
    free(complaint);
    /* A guest that does not read its replies loses them. */
    send(control->fd, &reply, sizeof(reply), MSG_NOSIGNAL);
}
