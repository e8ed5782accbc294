// SPDX-License-Identifier: MIT
/* Answers GDB's packets: see "GDB Remote Serial Protocol" in its manual. */
#include "tools/debug/registers.h"
#include "tools/debug/session.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/run/watch.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DATA_SIZE (REMOTE_PACKET_SIZE / 2)
#define MAX_REGISTERS 128

/* Each takes what follows its name, and returns false if the session is over. */
typedef bool (*handler)(struct session *session, const char *arguments);

static bool conclude(struct session *session, bool has_succeeded)
{
    remote_send(&session->remote, has_succeeded ? "OK" : "E01");
    return true;
}

static bool list_features(struct session *session, const char *arguments)
{
    (void)arguments;
    remote_send(&session->remote,
                "PacketSize=%x;qXfer:features:read+;qXfer:libraries:read+;qXfer:threads:read+;"
                "ConditionalBreakpoints+;vContSupported+",
                REMOTE_PACKET_SIZE);
    return true;
}

static bool tell_first_stop(struct session *session, const char *arguments)
{
    (void)arguments;
    session_report_launch(session);
    return true;
}

static bool send_document(struct session *session, const char *arguments)
{
    const char *range = strrchr(arguments, ':');
    char *text = NULL;
    size_t size;

    FILE *xml = open_memstream(&text, &size);
    if (!xml)
        die(EXIT_HEDDLE, "out of memory");
    if (strstr(arguments, "features:") == arguments)
        registers_describe(xml);
    else if (strstr(arguments, "libraries:") == arguments)
        session_list_libraries(session, xml);
    else
        session_list_threads(session, xml);
    fclose(xml);

    range = range ? range + 1 : "";
    size_t offset = take_hex(&range), wanted = take_hex(&range);
    size_t left = offset < size ? size - offset : 0;
    remote_send_bytes(&session->remote, left > wanted ? "m" : "l", text + (size - left),
                      left > wanted ? wanted : left);
    free(text);
    return true;
}

/* Threads. */

static bool select_thread(struct session *session, const char *arguments)
{
    int64_t thread = (int64_t)take_hex(&arguments);

    if (thread > 0)
        session->selected = thread - 1;
    return conclude(session, true);
}

static bool agree(struct session *session, const char *arguments)
{
    (void)arguments;
    return conclude(session, true);
}

static bool find_thread(struct session *session, const char *arguments)
{
    return conclude(session, card_has_item(&session->card, take_hex(&arguments) - 1));
}

/* Registers and memory. */

static bool read_registers(struct session *session, const char *arguments)
{
    uint64_t values[MAX_REGISTERS];

    (void)arguments;
    for (unsigned i = 0; i < register_count; i++) {
        if (!register_read(&session->card, session->selected, i, &values[i]))
            return conclude(session, false);
    }
    remote_send_hex(&session->remote, "", values, register_count * sizeof(values[0]));
    return true;
}

static bool write_register(struct session *session, const char *arguments)
{
    uint64_t number = take_hex(&arguments), value;

    return conclude(session, number < register_count &&
                                 decode_hex(arguments, &value, sizeof(value)) &&
                                 register_write(&session->card, session->selected, number, value));
}

static bool read_memory(struct session *session, const char *arguments)
{
    uint64_t address = take_hex(&arguments), size = take_hex(&arguments);
    uint8_t data[MAX_DATA_SIZE];

    size = card_access(&session->card, HEDDLE_DEBUG_READ_MEMORY, session->selected, address, data,
                       size < sizeof(data) ? size : sizeof(data));
    if (!size)
        return conclude(session, false);
    remote_send_hex(&session->remote, "", data, size);
    return true;
}

static bool write_memory(struct session *session, const char *arguments)
{
    uint64_t address = take_hex(&arguments), size = take_hex(&arguments);
    uint8_t data[MAX_DATA_SIZE];

    return conclude(session, size <= sizeof(data) && decode_hex(arguments, data, size) &&
                                 card_access(&session->card, HEDDLE_DEBUG_WRITE_MEMORY,
                                             session->selected, address, data, size) == size);
}

/* Running. */

static bool set_breakpoint(struct session *session, const char *arguments)
{
    uint64_t address = take_hex(&arguments);

    breakpoint_set(&session->breakpoints, &session->card, address, arguments);
    return conclude(session, true);
}

static bool clear_breakpoint(struct session *session, const char *arguments)
{
    breakpoint_set(&session->breakpoints, &session->card, take_hex(&arguments), NULL);
    return conclude(session, true);
}

static bool list_actions(struct session *session, const char *arguments)
{
    (void)arguments;
    remote_send(&session->remote, "vCont;c;C;s;S");
    return true;
}

/* No work-item can run alone. When GDB wants that, the others at least stop nowhere. */
static bool resume(struct session *session, const char *actions)
{
    const char *step = strcasestr(actions, ";s");
    const char *thread = step ? strpbrk(step + 1, ":;") : NULL;
    uint32_t item = session->selected;

    if (!step)
        return session_resume(session, HEDDLE_DEBUG_CONTINUE, 0);
    if (thread && thread[0] == ':' && thread[1] != '-')
        item = strtoul(thread + 1, NULL, 16) - 1;
    return session_resume(
        session, strcasestr(actions, ";c") ? HEDDLE_DEBUG_STEP : HEDDLE_DEBUG_STEP_ALONE, item);
}

static bool detach(struct session *session, const char *arguments)
{
    return !agree(session, arguments);
}

static bool kill_command(struct session *session, const char *arguments)
{
    watch_kill();
    return detach(session, arguments);
}

/* So that GDB detaches when it quits, and the program runs on. */
static bool claim_attached(struct session *session, const char *arguments)
{
    (void)arguments;
    remote_send(&session->remote, "1");
    return true;
}

static const struct command {
    const char *name;
    handler handle;
} commands[] = {
    {"qSupported", list_features},
    {"qAttached", claim_attached},
    {"qXfer:", send_document},
    {"?", tell_first_stop},
    {"Hg", select_thread},
    {"Hc", agree},
    {"T", find_thread},
    {"g", read_registers},
    {"P", write_register},
    {"m", read_memory},
    {"M", write_memory},
    {"Z0,", set_breakpoint},
    {"z0,", clear_breakpoint},
    {"vCont?", list_actions},
    {"vCont", resume},
    {"D", detach},
    {"vKill", kill_command},
    {"k", kill_command},
    {0},
};

void session_serve(struct session *session)
{
    static char packet[REMOTE_PACKET_SIZE + 1];

    while ((remote_has_input(&session->remote) || session_await(session, session->remote.socket)) &&
           remote_receive(&session->remote, packet)) {
        const struct command *command = commands;

        while (command->name && strncmp(packet, command->name, strlen(command->name)) != 0)
            command++;
        if (!command->name)
            remote_send(&session->remote, "%s", "");
        else if (!command->handle(session, packet + strlen(command->name)))
            return;
    }
}
