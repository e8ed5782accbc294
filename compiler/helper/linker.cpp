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
        "ld.lld", "--threads=1", "-pie", "--no-dynamic-linker", "--nmagic", "--no-rosegment",
        "-znorelro", "--hash-style=sysv", "--entry=0", "--discard-locals", "-o", "-", input,
    };
    std::string output;
    std::string errors;
    llvm::raw_string_ostream outputStream(output);
    llvm::raw_string_ostream errorStream(errors);
    lld::Result result =
        lld::lldMain(arguments, outputStream, errorStream, {{lld::Gnu, &lld::elf::link}});
    if (!result.canRunAgain) {
        fputs(errors.c_str(), stderr);
        _exit(EXIT_FAILURE);
    }
    if (result.retCode)
        job_error(job, "cannot link the program:\n%s", errors.c_str());
    else
        buffer_append(&job->binary, output.data(), output.size());
}

void link_executable(struct job *job, const char *object, size_t size)
{
    int fd = memfd_create("object", MFD_CLOEXEC);
    if (fd >= 0 && write_all(fd, {object, size}))
        runLinker(job, ("/proc/self/fd/" + std::to_string(fd)).c_str());
    else
        job_error(job, "cannot hand the program to the linker: %s", strerror(errno));
    if (fd >= 0)
        close(fd);
}
