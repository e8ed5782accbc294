// SPDX-License-Identifier: MIT
/* `heddle inject`: the guest's end of control.h. */
#include "tools/heddle/commands/inject.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/commands/inside.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/startup.h"
#include "tools/heddle/machine/control.h"
#include "tools/heddle/machine/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_MICROSECONDS 20000
#define POLL_LIMIT        6000

/*
 * Linux rests for a second after cutting a slot's power, and shows no sign of having finished. It
 * would take the button that QEMU presses for a card plugged in meanwhile as a request to eject it.
 */
#define POWER_OFF_SECONDS 2

static void print_help(void)
{
    puts("Usage: heddle inject FAULT [CARD]\n\n"
         "Makes a card, by default number 0, have a fault. Use it within 'heddle run --root',\n"
         "or after 'heddle up'.\n\n"
         "Faults:");
    for (unsigned i = 0; i < CONTROL_ACTION_COUNT; i++)
        printf("  %-19s %s\n", control_actions[i].name, control_actions[i].description);
}

static struct control_request parse(int argc, char **argv)
{
    struct control_request request = {0};

    if (argc < 2 || argc > 3)
        die(EXIT_HEDDLE, "give a fault, and perhaps a card; see 'heddle inject --help'");
    while (strcasecmp(argv[1], control_actions[request.action].name) != 0) {
        if (++request.action == CONTROL_ACTION_COUNT)
            die(EXIT_HEDDLE, "unknown fault '%s'; see 'heddle inject --help'", argv[1]);
    }
    if (argc == 3 && (strlen(argv[2]) != 1 || !strchr("01234567", argv[2][0])))
        die(EXIT_HEDDLE, "a card is a number from 0 to 7, not '%s'", argv[2]);
    request.card = argc == 3 ? argv[2][0] - '0' : 0;
    request.tag = arc4random();
    return request;
}

/* Returns the port's node, or NULL if this is no guest of `heddle run`. */
static char *find_port(void)
{
    static const char wanted[] = CONTROL_PORT_NAME "\n";
    char *node = NULL;
    glob_t names;

    if (glob("/sys/class/virtio-ports/*/name", 0, NULL, &names) != 0)
        return NULL;
    for (size_t i = 0; i < names.gl_pathc && !node; i++) {
        struct buffer name = {0};

        if (buffer_append_file(&name, names.gl_pathv[i]) == 0 && name.size == strlen(wanted) &&
            memcmp(name.data, wanted, name.size) == 0)
            node = format("/dev/%s", basename(dirname(names.gl_pathv[i])));
        buffer_free(&name);
    }
    globfree(&names);
    return node;
}

/* One process at a time can have the port. */
static int open_port(const char *node)
{
    for (int attempt = 0;; attempt++) {
        int port = open(node, O_RDWR | O_CLOEXEC);
        if (port >= 0)
            return port;
        if (errno == EACCES)
            die(EXIT_HEDDLE, "only root may inject a fault; use 'heddle run --root'");
        if (errno != EBUSY || attempt == POLL_LIMIT)
            die(EXIT_HEDDLE, "cannot open %s: %m", node);
        usleep(POLL_MICROSECONDS);
    }
}

static void ask_host(int port, const struct control_request *request)
{
    struct control_reply reply;

    if (write(port, request, sizeof(*request)) != sizeof(*request))
        die(EXIT_HEDDLE, "cannot reach the host: %m");
    do {
        for (size_t received = 0; received < sizeof(reply);) {
            ssize_t count = read(port, (char *)&reply + received, sizeof(reply) - received);
            if (count <= 0)
                die(EXIT_HEDDLE, "the host did not answer");
            received += count;
        }
    } while (reply.tag != request->tag);

    if (reply.complaint[0])
        die(EXIT_HEDDLE, "%.*s", (int)sizeof(reply.complaint), reply.complaint);
}

/* It also opens a new one up to every user, since the guest has no udev. */
static size_t count_nodes(void)
{
    glob_t nodes;

    if (glob("/dev/accel/accel*", 0, NULL, &nodes) != 0)
        return 0;
    size_t count = nodes.gl_pathc;
    for (size_t i = 0; i < count; i++)
        chmod(nodes.gl_pathv[i], 0666);
    globfree(&nodes);
    return count;
}

static bool slot_lacks(uint32_t card, const char *attribute)
{
    char *path = format("/sys/bus/pci/slots/%u/%s", CARD_SLOT(card), attribute);
    struct buffer value = {0};
    bool lacks = buffer_append_file(&value, path) == 0 && value.size && value.data[0] == '0';

    buffer_free(&value);
    free(path);
    return lacks;
}

static bool has_settled(const struct control_request *request, size_t nodes_before)
{
    if (request->action == CONTROL_PLUG)
        return count_nodes() > nodes_before;
    if (request->action == CONTROL_UNPLUG || request->action == HEDDLE_INJECT_SURPRISE_REMOVAL)
        return slot_lacks(request->card, "power") && slot_lacks(request->card, "adapter");
    return true;
}

int inject_main(int argc, char **argv)
{
    if (asks_for_help(argc, argv)) {
        print_help();
        return EXIT_SUCCESS;
    }
    struct control_request request = parse(argc, argv);
    char *node = find_port();
    if (!node)
        return run_in_kept_guest(argc, argv);

    int port = open_port(node);
    size_t nodes_before = count_nodes();
    ask_host(port, &request);
    for (int attempt = 0; !has_settled(&request, nodes_before); attempt++) {
        if (attempt == POLL_LIMIT)
            die(EXIT_HEDDLE, "the guest's kernel has not taken note of '%s'", argv[1]);
        usleep(POLL_MICROSECONDS);
    }
    if (request.action == HEDDLE_INJECT_SURPRISE_REMOVAL)
        sleep(POWER_OFF_SECONDS);
    free(node);
    return EXIT_SUCCESS;
}
