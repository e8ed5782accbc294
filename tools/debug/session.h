/* SPDX-License-Identifier: MIT */
/* A debugging session. GDB's threads are the work-items of one work-group, numbered from 1. */
#ifndef HEDDLE_DEBUG_SESSION_H
#define HEDDLE_DEBUG_SESSION_H

#include "tools/debug/breakpoints.h"
#include "tools/debug/remote.h"

#include <stdio.h>

struct session {
    const char *folder;
    const char *socket;
    /* Readable once the command has ended. */
    int command_fd;
    struct card card;
    struct remote remote;
    struct breakpoint *breakpoints;

    /* The program that GDB knows of, as a shared library, and where its code is. */
    uint64_t program;
    uint64_t code;
    /* The work-item that GDB looks at, and the one that it last stopped in or stepped. */
    uint32_t selected;
    uint32_t followed;
};

/* execution.c */

/* Waits until a descriptor is readable. False if the command ends first. */
bool session_await(const struct session *session, int fd);
/* Lets the launch run until there is a stop for GDB, and reports it. False if the session ends. */
bool session_resume(struct session *session, enum heddle_debug_command how, uint32_t item);
/* Reports the first stop. */
void session_report_launch(struct session *session);

/* documents.c: what GDB reads. The lists are XML. */

/* For output_write(), at the first stop. */
void session_write_script(FILE *file, const void *subject);
void session_list_threads(struct session *session, FILE *xml);
void session_list_libraries(struct session *session, FILE *xml);

/* stub.c */

/* Answers GDB until it leaves or the command ends. */
void session_serve(struct session *session);

#endif
