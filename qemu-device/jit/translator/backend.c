// SPDX-License-Identifier: MIT
#include "qemu-device/jit/translator/backend.h"

#include "qemu-device/jit/translator/ir.h"
#include "qemu-device/jit/translator/task.h"

#include <limits.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

#define TRIPLE "x86_64-unknown-linux-gnu"
/* Without this, LLVM would take apart the gathers that emit_gather.c wants short. */
#define FEATURES "+fast-gather"

/* The kernel has been optimised once already. What is left is to tidy up after the emitter. */
#define COMBINE "instcombine<no-verify-fixpoint>"
static const char passes[] =
    "function(sroa,early-cse,adce,simplifycfg," COMBINE ",early-cse<memssa>,adce,simplifycfg,sink)";

/* The host reorders instructions by itself. */
static const char *const tuning[] = {"heddle-translator", "-post-RA-scheduler=false"};

static LLVMTargetMachineRef machine;

static LLVMTargetMachineRef create_machine(bool narrow_vectors)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();

    char *cpu = LLVMGetHostCPUName(), *host = LLVMGetHostCPUFeatures();
    size_t size = strlen(host) + sizeof(FEATURES ",");
    char *features = task_allocate(size, 1);

    snprintf(features, size, FEATURES ",%s", narrow_vectors ? "" : host);
    LLVMTargetMachineRef created = LLVMCreateTargetMachine(
        LLVMGetTargetFromName("x86-64"), TRIPLE, narrow_vectors ? "x86-64-v3" : cpu, features,
        LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(host);
    return created;
}

bool backend_open(bool narrow_vectors)
{
    static LLVMTargetMachineRef machines[2];

    if (!machine)
        LLVMParseCommandLineOptions(sizeof(tuning) / sizeof(*tuning), tuning, NULL);
    if (!machines[narrow_vectors])
        machines[narrow_vectors] = create_machine(narrow_vectors);
    machine = machines[narrow_vectors];

    ir.context = LLVMContextCreate();
    ir.module = LLVMModuleCreateWithNameInContext("kernel", ir.context);
    ir.builder = LLVMCreateBuilderInContext(ir.context);
    ir.prologue = LLVMCreateBuilderInContext(ir.context);
    ir.turn_start = LLVMCreateBuilderInContext(ir.context);

    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetTarget(ir.module, TRIPLE);
    LLVMSetModuleDataLayout(ir.module, layout);
    LLVMDisposeTargetData(layout);
    return !narrow_vectors && __builtin_cpu_supports("x86-64-v4");
}

void backend_close(void)
{
    if (!ir.context)
        return;
    LLVMDisposeBuilder(ir.builder);
    LLVMDisposeBuilder(ir.prologue);
    LLVMDisposeBuilder(ir.turn_start);
    LLVMDisposeModule(ir.module);
    LLVMContextDispose(ir.context);
    ir = (struct ir){0};
}

static void describe_function(LLVMValueRef function)
{
    static const char *const settings[][2] = {
        {"prefer-vector-width", "512"},
        {"no-jump-tables", "true"},
        {"no-builtins", ""},
        /* A frame may be many pages, and must not step over the thread's guard page. */
        {"probe-stack", "inline-asm"},
    };
    /* LLVM does not see the calls of the trampoline, which would overwrite a red zone. */
    static const char *const flags[] = {"nounwind", "noredzone"};

    for (size_t i = 0; i < sizeof(flags) / sizeof(*flags); i++)
        LLVMAddAttributeAtIndex(
            function, LLVMAttributeFunctionIndex,
            LLVMCreateEnumAttribute(
                ir.context, LLVMGetEnumAttributeKindForName(flags[i], strlen(flags[i])), 0));
    for (size_t i = 0; i < sizeof(settings) / sizeof(*settings); i++)
        LLVMAddTargetDependentFunctionAttr(function, settings[i][0], settings[i][1]);
}

static void optimise(void)
{
    if (LLVMVerifyModule(ir.module, LLVMPrintMessageAction, NULL))
        task_refuse(HEDDLE_REASON_LLVM, "its IR is not valid");

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(ir.module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        LLVMConsumeError(error);
        task_refuse(HEDDLE_REASON_LLVM, "LLVM could not optimise it");
    }
}

static void dump(const char *stem)
{
    char path[PATH_MAX], *message = NULL;
    LLVMModuleRef copy = LLVMCloneModule(ir.module);

    snprintf(path, sizeof(path), "%s.ll", stem);
    if (!LLVMPrintModuleToFile(copy, path, &message)) {
        snprintf(path, sizeof(path), "%s.s", stem);
        LLVMTargetMachineEmitToFile(machine, copy, path, LLVMAssemblyFile, &message);
    }
    if (message)
        fprintf(stderr, "heddle: cannot write %s: %s\n", path, message);
    LLVMDisposeMessage(message);
    LLVMDisposeModule(copy);
}

struct machine_code backend_compile(const char *dump_stem)
{
    LLVMMemoryBufferRef object;
    char *message = NULL;

    for (LLVMValueRef function = LLVMGetFirstFunction(ir.module); function;
         function = LLVMGetNextFunction(function)) {
        if (!LLVMIsDeclaration(function))
            describe_function(function);
    }
    optimise();
    if (dump_stem)
        dump(dump_stem);
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, ir.module, LLVMObjectFile, &message,
                                            &object)) {
        LLVMDisposeMessage(message);
        task_refuse(HEDDLE_REASON_LLVM, "LLVM could not compile it");
    }

    size_t size = LLVMGetBufferSize(object);
    char *copy = memcpy(task_allocate(size, 1), LLVMGetBufferStart(object), size);
    LLVMDisposeMemoryBuffer(object);
    return link_object(copy, size);
}
