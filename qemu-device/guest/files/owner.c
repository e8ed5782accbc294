// SPDX-License-Identifier: MIT
#include "qemu-device/guest/files/owner.h"

#include "qemu-device/guest/files/caching.h"
#include "qemu-device/guest/files/view.h"
#include "qemu-device/guest/protocol/channel.h"
#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"

#include <string.h>

static struct channel channel = {.fd = FILES_OWNER_FD};

static struct grant {
    struct frame_header header;
    struct buffer plan;
    int64_t due; /* when to confirm it; 0 once that is done */
} grants[SLOT_COUNT];

struct pollfd owner_pollfd(void)
{
    return channel_pollfd(&channel);
}

static void fail_slot(unsigned slot, char *reason)
{
    channel_send(&channel,
                 (struct frame_header){.type = FRAME_FAILURE,
                                       .slot = slot,
                                       .value = grants[slot].header.value,
                                       .size = strlen(reason)},
                 reason);
    free(reason);
    /* Before the guest hears anything, so that the command cannot be seen to succeed first. */
    channel_transfer(&channel, POLLOUT);
}

void owner_report_loss(struct node *node, int error)
{
    uint32_t writers = view_rights(node).writers;
    g_autofree char *path = g_file_read_link(fd_path(node_fd(node)).text, NULL);

    for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
        if (writers >> slot & 1)
            fail_slot(slot, format("cannot store what was written to a mapping of %s: %s",
                                   path ?: node->name, strerror(error)));
    }
}

static void accept_frame(const struct frame *frame)
{
    unsigned slot = frame->header.slot;
    struct grant *grant = &grants[slot];

    view_revoke(slot);
    buffer_free(&grant->plan);
    *grant = (struct grant){.header = frame->header};
    if (frame->header.type != FRAME_PLAN)
        return;

    buffer_append(&grant->plan, frame->payload, frame->header.size);
    char *complaint = plan_is_whole(&grant->plan) ? view_grant(slot, &grant->plan)
                                                  : format("the plan is damaged");
    if (complaint)
        fail_slot(slot, complaint);
    else
        grant->due = caching_settled_time();
}

bool owner_attend(short revents)
{
    bool connected = channel_transfer(&channel, revents);
    struct frame frame;
    enum receive_result result;

    while ((result = channel_receive(&channel, &frame)) == RECEIVED_FRAME)
        accept_frame(&frame);
    return connected && result != RECEIVED_GARBAGE;
}

int owner_confirm_grants(void)
{
    int64_t wait = INT64_MAX;

    for (struct grant *grant = grants; grant < grants + SLOT_COUNT; grant++) {
        int64_t left = grant->due ? grant->due - g_get_monotonic_time() : INT64_MAX;

        if (left > 0) {
            wait = MIN(wait, left);
        } else {
            channel_send(&channel, grant->header, grant->plan.data);
            grant->due = 0;
        }
    }
    return wait == INT64_MAX ? -1 : (int)(wait / G_TIME_SPAN_MILLISECOND) + 1;
}
