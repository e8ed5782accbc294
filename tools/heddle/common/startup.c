// SPDX-License-Identifier: MIT
#include "tools/heddle/common/startup.h"

#include "tools/heddle/common/report.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool asks_for_help(int argc, char **argv)
{
    return argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0);
}

void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            die(EXIT_HEDDLE, "cannot open /dev/null: %m");
    }
}
