/* SPDX-License-Identifier: MIT */
/* The profiler's log of this process. Thread-safe. */
#ifndef HEDDLE_RUNTIME_LOG_H
#define HEDDLE_RUNTIME_LOG_H

#include "libruntime/tools/tool.h"

struct command;

static inline bool log_is_kept(void)
{
    return __builtin_expect(active_tool == HEDDLE_TOOL_PROFILER, false);
}

struct heddle_moment log_now(void);
/* From a moment on this thread until now. */
void log_span(enum heddle_log_kind kind, const char *name, struct heddle_moment start);
/* What an engine did for a command whose record has just been read. */
void log_work(const struct command *command);
void log_profile(const struct command *launch, const struct heddle_inspection *inspection,
                 uint32_t row_count);

struct logged_call {
    const char *name;
    struct heddle_moment start;
};

static inline void log_return(const struct logged_call *call)
{
    if (log_is_kept())
        log_span(HEDDLE_LOG_CALL, call->name, call->start);
}

/* The first line of each entry point. */
#define LOG_CALL()                                                                                 \
    __attribute__((cleanup(log_return))) const struct logged_call logged_call = {                  \
        __func__, log_is_kept() ? log_now() : (struct heddle_moment){0}}

#endif
