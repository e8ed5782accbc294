// SPDX-License-Identifier: MIT
#include "compiler/helper/files.h"

#include "compiler/helper/budget.h"
#include "compiler/helper/frontend.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

static struct job *current_job;
static const char *current_directory;

void files_begin(struct job *job, const char *directory)
{
    current_job = job;
    current_directory = directory;
}

const char *files_directory(void)
{
    return current_directory;
}

static int ask(const char *path, bool wants_contents, struct file_facts *facts,
               struct buffer *answer)
{
    /* This also keeps a question short, so that a refusal cannot land in the middle of one. */
    if (strlen(path) >= PATH_MAX)
        return ENAMETOOLONG;

    struct buffer question = {0};
    buffer_put_number(&question, wants_contents);
    buffer_put_string(&question, path);
    bool answered = !question.failed &&
                    message_send(PROTOCOL_SOCKET, MESSAGE_QUESTION, buffer_blob(&question)) &&
                    message_receive(PROTOCOL_SOCKET, answer) == MESSAGE_ANSWER;
    if (question.failed || answer->failed)
        budget_refuse_memory();
    if (!answered || answer->size < sizeof(*facts))
        budget_refuse("the application did not say what %s is", path);
    buffer_free(&question);
    memcpy(facts, answer->data, sizeof(*facts));

    enum dependency_kind kind = S_ISDIR(facts->mode) ? DEPENDENCY_DIRECTORY : DEPENDENCY_FILE;
    dependency_add(&current_job->dependencies, facts->stat_error ? DEPENDENCY_MISSING : kind, path,
                   (struct compiler_blob){0});
    return facts->stat_error;
}

int files_stat(const char *path, struct file_facts *facts)
{
    struct buffer answer = {0};
    int error = ask(path, false, facts, &answer);
    buffer_free(&answer);
    return error;
}

int files_read(const char *path, struct file_facts *facts, struct buffer *storage,
               struct compiler_blob *contents)
{
    int error = ask(path, true, facts, storage);
    if (error)
        return error;
    if (facts->read_error == ENOTSUP)
        buffer_printf(&current_job->log,
                      "note: includes are limited to regular files of up to 1 GiB\n");
    if (facts->read_error)
        return facts->read_error;

    facts->size = storage->size - sizeof(*facts);
    *contents = (struct compiler_blob){storage->data + sizeof(*facts), facts->size};
    dependency_add(&current_job->dependencies, DEPENDENCY_CONTENTS, path, *contents);
    frontend_saw_text(current_job, *contents);
    return 0;
}
