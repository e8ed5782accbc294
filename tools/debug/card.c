// SPDX-License-Identifier: MIT
#include "tools/debug/card.h"

#include "tools/heddle/common/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MAX_GROUP_SIZE 1024

void card_listen(struct card *card)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = snprintf(card->name, sizeof(card->name), "heddle-debug-%08x%08x", arc4random(),
                          arc4random());

    memcpy(address.sun_path + 1, card->name, length);
    card->socket = -1;
    card->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (card->listener < 0 ||
        bind(card->listener, (struct sockaddr *)&address,
             offsetof(struct sockaddr_un, sun_path) + 1 + length) < 0 ||
        listen(card->listener, SOMAXCONN) < 0)
        die(EXIT_HEDDLE, "cannot open the debug port: %m");
}

static void hang_up(struct card *card)
{
    if (card->socket >= 0)
        close(card->socket);
    card->socket = -1;
    card->cached = 0;
}

void card_close(struct card *card)
{
    hang_up(card);
    /* The process that started the guest has a copy of it. */
    shutdown(card->listener, SHUT_RDWR);
    for (int waiting; (waiting = accept(card->listener, NULL, NULL)) >= 0;)
        close(waiting);
    close(card->listener);
}

int card_descriptor(const struct card *card)
{
    return card->socket >= 0 ? card->socket : card->listener;
}

static bool receive(struct card *card, void *message, size_t size)
{
    if (card->socket >= 0 &&
        TEMP_FAILURE_RETRY(recv(card->socket, message, size, 0)) == (ssize_t)size)
        return true;
    hang_up(card);
    return false;
}

/* Anyone may connect to an abstract socket. */
static void accept_launch(struct card *card)
{
    struct ucred peer;

    card->socket = accept4(card->listener, NULL, NULL, SOCK_CLOEXEC);
    if (card->socket >= 0 &&
        (getsockopt(card->socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) < 0 ||
         peer.uid != geteuid()))
        hang_up(card);
}

bool card_receive(struct card *card)
{
    if (card->socket < 0) {
        accept_launch(card);
        return false;
    }
    card->cached = 0;
    if (receive(card, &card->stop, sizeof(card->stop)) && card->stop.items > MAX_GROUP_SIZE)
        hang_up(card);
    return card->socket >= 0;
}

/* A launch that has ended shows when its answer or its next event is awaited. */
static void send_request(const struct card *card, const struct heddle_debug_request *request)
{
    if (card->socket >= 0)
        TEMP_FAILURE_RETRY(send(card->socket, request, sizeof(*request), MSG_NOSIGNAL));
}

void card_command(struct card *card, enum heddle_debug_command command, uint32_t item,
                  uint64_t address)
{
    send_request(card, &(struct heddle_debug_request){command, item, .address = address});
}

static void receive_warp(struct card *card, uint32_t item)
{
    card->cached = item / HEDDLE_WARP_SIZE + 1;
    if (!receive(card, &card->warp, sizeof(card->warp)))
        card->warp.live = card->warp.active = 0;
}

const struct heddle_debug_warp *card_warp(struct card *card, uint32_t item)
{
    if (card->cached != item / HEDDLE_WARP_SIZE + 1) {
        card_command(card, HEDDLE_DEBUG_READ_WARP, item, 0);
        receive_warp(card, item);
    }
    return &card->warp;
}

bool card_has_item(struct card *card, uint32_t item)
{
    return item < card->stop.items && card_warp(card, item)->live >> item % HEDDLE_WARP_SIZE & 1;
}

void card_write_register(struct card *card, uint32_t item, unsigned number, uint64_t value)
{
    struct heddle_debug_request request = {HEDDLE_DEBUG_WRITE_REGISTER, item, .address = number};

    memcpy(request.data, &value, sizeof(value));
    send_request(card, &request);
    receive_warp(card, item);
}

size_t card_access(struct card *card, enum heddle_debug_command command, uint32_t item,
                   uint64_t address, void *data, size_t size)
{
    size_t done = 0;

    while (done < size) {
        size_t piece = size - done < HEDDLE_DEBUG_DATA_SIZE ? size - done : HEDDLE_DEBUG_DATA_SIZE;
        struct heddle_debug_request request = {command, item, address + done, .size = piece};

        if (command == HEDDLE_DEBUG_WRITE_MEMORY)
            memcpy(request.data, (char *)data + done, piece);
        send_request(card, &request);
        if (!receive(card, &request, sizeof(request)) || !request.size || request.size > piece)
            break;
        memcpy((char *)data + done, request.data, request.size);
        done += request.size;
    }
    return done;
}
