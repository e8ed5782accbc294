// SPDX-License-Identifier: MIT
/* The tunnel's slots bound the number of helpers, and each helper confines and limits itself. */
#include "tools/heddle/machine/compilers.h"

#include "tools/heddle/common/stage.h"
#include "uapi/heddle_host_compiler.h"
#include "uapi/support/heddle_helper.h"

static int start_compiler(void)
{
    char *arguments[] = {stage_path("lib/heddle/heddle-compiler"), HEDDLE_HOST_COMPILER_OPTION,
                         NULL};
    int socket = heddle_helper_start(arguments, (char *[]){NULL}, HEDDLE_HELPER_SILENT);

    if (socket >= 0)
        fcntl(socket, F_SETFL, O_NONBLOCK);
    free(arguments[0]);
    return socket;
}

void compilers_offer(struct tunnel *tunnel, int port)
{
    tunnel_init(tunnel, port, start_compiler, heddle_helper_stop);
}
