// SPDX-License-Identifier: MIT
/* Answers the file server's questions about threads. files/caller.c says why it asks. */
#include "qemu-device/guest/init/init.h"
#include "qemu-device/guest/protocol/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <unistd.h>

/* Linux's FILEID_INO64_GEN. */
#define FUSE_HANDLE_TYPE 0x81

static const char *value_of(const char *text, const char *key)
{
    const char *found = strstr(text, key);

    return found ? found + strlen(key) : "";
}

/* Reading "stat" instead would wait for a process in exec(), which may wait for the file server. */
bool thread_look(pid_t id, struct thread_status *status)
{
    char *path = format("/proc/%d/status", id);
    struct buffer file = {0};
    bool is_read = buffer_append_file(&file, path) == 0 && file.size;

    buffer_append(&file, "", 1);
    *status = (struct thread_status){
        .state = *value_of(file.data, "\nState:\t"),
        .parent = strtol(value_of(file.data, "\nPPid:\t"), NULL, 10),
        .survivable = strtoull(value_of(file.data, "\nSigIgn:\t"), NULL, 16) |
                      strtoull(value_of(file.data, "\nSigCgt:\t"), NULL, 16),
    };
    sscanf(file.data, "Name: %15[^\n]", status->name);
    buffer_free(&file);
    free(path);
    return is_read;
}

/* FUSE's file handle is the node's id, high half first, and a generation that is always 0 here. */
static void drop_pages(uint64_t node)
{
    const uint32_t words[] = {node >> 32, node, 0};
    union {
        struct file_handle handle;
        char room[sizeof(struct file_handle) + sizeof(words)];
    } file = {.handle = {.handle_bytes = sizeof(words), .handle_type = FUSE_HANDLE_TYPE}};

    memcpy(file.room + sizeof(file.handle), words, sizeof(words));
    int fd = open_by_handle_at(AT_FDCWD, &file.handle, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
}

static void answer(struct thread_report *report)
{
    struct thread_status status;
    bool found = thread_look(report->thread, &status);

    /* FUSE waits in state S, and goes on waiting in state D once a signal has come. */
    report->is_interrupted = found && status.state == 'D';
    /* A command's orphans go to its own first process, so its slot is always among the ancestors.
     */
    while (found && status.parent > 1)
        found = thread_look(status.parent, &status);
    found = found && status.parent == 1 && strncmp(status.name, SLOT_NAME, strlen(SLOT_NAME)) == 0;
    report->slot = found ? strtoul(status.name + strlen(SLOT_NAME), NULL, 10) : SLOT_COUNT;
}

static void *serve_questions(void *unused)
{
    int port = open_port(PORT_FILES);

    fcntl(port, F_SETFL, 0);
    setfsgid(FILES_INIT_GID);
    for (;;) {
        struct thread_report report;

        for (size_t size = 0; size < sizeof(report);) {
            ssize_t count = read(port, (char *)&report + size, sizeof(report) - size);
            if (count <= 0)
                give_up("the file server has gone");
            size += count;
        }
        if (report.node)
            drop_pages(report.node);
        else
            answer(&report);
        if (write(port, &report, sizeof(report)) != sizeof(report))
            give_up("the file server has gone");
    }
    return unused;
}

void serve_threads(void)
{
    start_thread(serve_questions);
}
