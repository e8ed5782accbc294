// SPDX-License-Identifier: MIT
// Runs LLD, with no file on any disk.
extern "C" {
#include "compiler/helper/linker.h"
}

#include <lld/Common/Driver.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

static void runLinker(struct job *job, const char *input)
{
    const char *arguments[] = {
        "ld.lld",
        "--threads=1",
        "-pie",
        "--no-dynamic-linker",
        "--nmagic",
        "--no-rosegment",
        "-znorelro",
        "--hash-style=sysv",
        "--entry=0",
        "--discard-locals",
        "-o",
        "-",
        // Assembly could otherwise name files for the linker to open.
        "--no-dependent-libraries",
        input,
    };
    std::string errors;
    llvm::raw_string_ostream errorStream(errors);
    lld::Result result =
        lld::lldMain(arguments, errorStream, errorStream, {{lld::Gnu, &lld::elf::link}});
    if (!result.canRunAgain) {
        fputs(errors.c_str(), stderr);
        _exit(EXIT_FAILURE);
    }
    if (result.retCode)
        job_error(job, "cannot link the program:\n%s", errors.c_str());
}

// LLD can write to standard output, but to no other descriptor.
static bool linkTo(struct job *job, int input, int output)
{
    if (dup2(output, STDOUT_FILENO) < 0)
        return false;
    runLinker(job, ("/proc/self/fd/" + std::to_string(input)).c_str());
    return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 && lseek(output, 0, SEEK_SET) == 0 &&
           buffer_read(&job->binary, output, PROTOCOL_MAX_SIZE);
}

void link_executable(struct job *job, const char *object, size_t size)
{
    int input = memfd_create("object", MFD_CLOEXEC);
    int output = memfd_create("executable", MFD_CLOEXEC);
    if (input < 0 || output < 0 || !write_all(input, {object, size}) || !linkTo(job, input, output))
        job_error(job, "cannot hand the program to the linker: %s", strerror(errno));
    close(input);
    close(output);
}
