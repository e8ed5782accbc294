// SPDX-License-Identifier: MIT
// What LLVM has to say. Frame sizes arrive this way too: every function has a stack limit of zero.
extern "C" {
#include "compiler/helper/budget.h"
#include "compiler/helper/job.h"
}

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/raw_ostream.h>

#include <new>

using namespace llvm;

void catch_failed_allocations(void)
{
    std::set_new_handler(budget_refuse_memory);
    install_bad_alloc_error_handler([](void *, const char *, bool) { budget_refuse_memory(); });
}

void job_diagnose(LLVMDiagnosticInfoRef diagnostic, void *opaque)
{
    auto *job = static_cast<struct job *>(opaque);
    const DiagnosticInfo *info = unwrap(diagnostic);
    if (const auto *stack = dyn_cast<DiagnosticInfoStackSize>(info)) {
        struct frame frame = {wrap(&stack->getFunction()), stack->getStackSize()};
        buffer_append(&job->frames, &frame, sizeof(frame));
        return;
    }
    if (info->getSeverity() != DS_Error)
        return;

    std::string text;
    raw_string_ostream stream(text);
    DiagnosticPrinterRawOStream printer(stream);
    info->print(printer);
    job_error(job, "%s", text.c_str());
}
