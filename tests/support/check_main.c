// SPDX-License-Identifier: MIT
#include "tests/support/check_main.h"

#include <stdlib.h>

int main(void)
{
    /* Check's own 4 s is a speed test under emulation; this limit only catches hangs. */
    setenv("CK_DEFAULT_TIMEOUT", "300", 0);

    SRunner *runner = srunner_create(test_suite());
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
