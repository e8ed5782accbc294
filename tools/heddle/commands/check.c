// SPDX-License-Identifier: MIT
/* `heddle check`. The runtime prints the reports, and this counts them. */
#include "tools/heddle/commands/check.h"

#include "tools/heddle/common/report.h"
#include "tools/heddle/run/watch.h"

#include <stdlib.h>

static const char description[] =
    "Runs a program as 'heddle run' does, and reports its kernels' accesses out of bounds,\n"
    "misaligned or to read-only memory, reads of what was never written, data races and\n"
    "divergent barriers. If it finds any, an exit status of 0 becomes 1.";

int check_main(int argc, char **argv)
{
    struct run_options options;

    if (!run_parse(&options, argc, argv, description))
        return EXIT_SUCCESS;
    watch_make_folder();
    watch_start(&options, HEDDLE_TOOL_CHECKER);
    watch_wait();

    glob_t findings = watch_find_files(HEDDLE_FINDING_SUFFIX);
    size_t count = findings.gl_pathc;
    globfree(&findings);
    if (count)
        report("the checker found %zu problem%s", count, count == 1 ? "" : "s");
    return watch_end() ?: count ? EXIT_FAILURE : EXIT_SUCCESS;
}
