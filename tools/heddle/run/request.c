// SPDX-License-Identifier: MIT
#include "tools/heddle/run/request.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint32_t append_strings(struct buffer *payload, char **strings)
{
    uint32_t count = 0;
    while (strings[count])
        buffer_append_string(payload, strings[count++]);
    return count;
}

static uint32_t append_groups(struct buffer *payload)
{
    static gid_t groups[NGROUPS_MAX];
    int count = getgroups(NGROUPS_MAX, groups);
    if (count < 0)
        return 0;
    buffer_append(payload, groups, count * sizeof(*groups));
    return count;
}

void request_send(struct channel *channel, struct terminal *terminal, const char *directory,
                  const struct run_options *options)
{
    struct start_request request = {
        .uid = options->root ? 0 : geteuid(),
        .gid = options->root ? 0 : getegid(),
        .umask = umask(0),
    };
    umask(request.umask);
    if (options->rescue)
        request.rescue = options->is_shell ? RESCUE_AT_ONCE : RESCUE_ON_FAILURE;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        getrlimit(resource, &request.limits[resource]);
    terminal_describe(terminal, &request);
    clock_gettime(CLOCK_REALTIME, &request.now);

    struct buffer payload = {0};
    buffer_append(&payload, &request, sizeof(request));
    request.group_count = append_groups(&payload);
    buffer_append_string(&payload, directory);
    request.argument_count = append_strings(&payload, options->command);
    request.variable_count = append_strings(&payload, environ);
    /* Again, now that the counts are known. */
    memcpy(payload.data, &request, sizeof(request));

    channel_send(channel, (struct frame_header){.type = FRAME_START, .size = payload.size},
                 payload.data);
    buffer_free(&payload);
}
