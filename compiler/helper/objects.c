// SPDX-License-Identifier: MIT
#include "compiler/helper/objects.h"

#include "compiler/common/elf_file.h"
#include "uapi/heddle_binary.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>

void objects_write(struct job *job, LLVMModuleRef module, enum binary_kind kind)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    struct heddle_container container = {
        .magic = HEDDLE_CONTAINER_MAGIC,
        .version = HEDDLE_BINARY_VERSION,
        .kind = kind,
        .bitcode_size = LLVMGetBufferSize(bitcode),
    };
    buffer_append(&job->binary, &container, sizeof(container));
    buffer_append(&job->binary, LLVMGetBufferStart(bitcode), container.bitcode_size);
    LLVMDisposeMemoryBuffer(bitcode);
    if (!job->binary.failed)
        file_seal(job->binary.data, job->binary.size, offsetof(struct heddle_container, checksum));
}

/* NULL, or why the file cannot be linked. */
static const char *refusal(struct compiler_blob file)
{
    const char *reason = NULL;
    struct binary *binary = binary_open(file.data, file.size, &reason);
    if (binary && binary->kind == BINARY_EXECUTABLE)
        reason = "it is an executable, not an object or a library";
    binary_close(binary);
    return reason;
}

static LLVMModuleRef read_input(struct job *job, size_t index)
{
    struct compiler_blob file = job->request->inputs[index];
    const char *reason = refusal(file);
    if (reason) {
        job_error(job, "cannot link input %zu: %s", index + 1, reason);
        return NULL;
    }
    size_t header = sizeof(struct heddle_container);
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
        (const char *)file.data + header, file.size - header, "object", false);
    LLVMModuleRef module = NULL;
    if (LLVMParseBitcodeInContext2(job->context, bitcode, &module))
        job_error(job, "cannot link input %zu: its bitcode is not valid", index + 1);
    LLVMDisposeMemoryBuffer(bitcode);
    return module;
}

LLVMModuleRef objects_link(struct job *job)
{
    if (!job->request->input_count) {
        job_error(job, "there is nothing to link");
        return NULL;
    }
    LLVMModuleRef whole = read_input(job, 0);
    for (size_t i = 1; i < job->request->input_count && !job->failed; i++) {
        LLVMModuleRef part = read_input(job, i);
        if (part && LLVMLinkModules2(whole, part))
            job_error(job, "cannot link input %zu", i + 1);
    }
    if (!job->failed)
        return whole;
    LLVMDisposeModule(whole);
    return NULL;
}
