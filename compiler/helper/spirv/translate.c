// SPDX-License-Identifier: MIT
/*
 * The translator is built on an older LLVM, and ends its process on what it cannot handle, so it
 * runs as a program. Its files are in memory.
 */
#include "compiler/helper/spirv/spirv.h"

#include "compiler/helper/budget.h"

#include <errno.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define STREAMS     3
#define MAX_MESSAGE (1U << 20)

static bool read_back(struct buffer *contents, int file, size_t limit)
{
    return lseek(file, 0, SEEK_SET) == 0 && buffer_read(contents, file, limit);
}

/* Debian 12 has the first, and Debian 13 the second. */
static char *find_translator(void)
{
    static char older[] = "/usr/bin/llvm-spirv-15", newer[] = "/usr/bin/llvm-spirv-19";

    return access(older, X_OK) == 0 ? older : newer;
}

static void run_translator(struct job *job, const int files[STREAMS])
{
    char *const arguments[] = {find_translator(),
                               "-r",
                               "--spirv-target-env=CL2.0",
                               "--spirv-gen-kernel-arg-name-md",
                               "/proc/self/fd/0",
                               "-o",
                               "-",
                               NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < STREAMS; stream++)
        posix_spawn_file_actions_adddup2(&actions, files[stream], stream);
    posix_spawn_file_actions_addclose(&actions, PROTOCOL_SOCKET);
    int error = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        job_error(job, "cannot start the SPIR-V translator, llvm-spirv-15 or -19: %s",
                  strerror(error));
        return;
    }
    /* Its id stays its own until it is reaped. */
    budget_note_child(child);
    TEMP_FAILURE_RETRY(waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT));
    budget_note_child(0);
    waitpid(child, &status, 0);
    if (!status)
        return;

    /* What follows its first line is a backtrace. */
    struct buffer message = {0};
    read_back(&message, files[STDERR_FILENO], MAX_MESSAGE);
    buffer_append(&message, "\n", sizeof("\n"));
    if (!message.failed &&
        (strstr(message.data, "bad_alloc") || strstr(message.data, "out of memory")))
        budget_refuse_memory();
    job_error(job, "the SPIR-V translator %s: %.*s",
              WIFSIGNALED(status) ? "crashed on the module" : "refused the module",
              message.failed ? 0 : (int)strcspn(message.data, "\n"), message.data);
    buffer_free(&message);
}

static LLVMModuleRef read_bitcode(struct job *job, int file)
{
    struct buffer bytes = {0};
    LLVMModuleRef module = NULL;

    bool is_read = read_back(&bytes, file, PROTOCOL_MAX_SIZE);
    LLVMMemoryBufferRef bitcode =
        LLVMCreateMemoryBufferWithMemoryRange(bytes.data, bytes.size, "SPIR-V", false);
    if (!is_read || LLVMParseBitcodeInContext2(job->context, bitcode, &module))
        job_error(job, "cannot read what the SPIR-V translator made");
    LLVMDisposeMemoryBuffer(bitcode);
    buffer_free(&bytes);
    return module;
}

LLVMModuleRef spirv_translate(struct job *job, struct compiler_blob words)
{
    LLVMModuleRef module = NULL;
    int files[STREAMS];
    bool is_ready = true;

    for (int stream = 0; stream < STREAMS; stream++)
        is_ready &= (files[stream] = memfd_create("translation", MFD_CLOEXEC)) >= 0;
    if (is_ready && write_all(files[STDIN_FILENO], words)) {
        run_translator(job, files);
        if (!job->failed)
            module = read_bitcode(job, files[STDOUT_FILENO]);
    } else {
        job_error(job, "cannot hand the module to the SPIR-V translator: %s", strerror(errno));
    }
    for (int stream = 0; stream < STREAMS; stream++)
        close(files[stream]);
    return module;
}
