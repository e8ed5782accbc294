// SPDX-License-Identifier: MIT
#include "compiler/helper/job.h"

#include "compiler/helper/budget.h"

#include <stdlib.h>

void job_error(struct job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_printf(&job->log, "error: ");
    buffer_vprintf(&job->log, format, arguments);
    buffer_printf(&job->log, "\n");
    va_end(arguments);
    job->failed = true;
}

void job_release(struct job *job)
{
    buffer_free(&job->log);
    buffer_free(&job->dependencies);
    buffer_free(&job->binary);
    buffer_free(&job->frames);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        budget_refuse_memory();
    return memory;
}
