// SPDX-License-Identifier: MIT
/* The translator trusts its input, so SPIRV-Tools sees it first. */
#include "compiler/helper/spirv/spirv.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

/* The translator knows no later version, and not all of 1.3 and 1.4. */
#define SPIRV_ACCEPTED_MINOR 4
#define HEADER_WORDS         5

/* The validator and LLVM walk a nested type member by member, however it is shared. */
#define MAX_MEMBERS (1U << 20)
/* The specification's own limit. */
#define MAX_ID 4194303U

struct survey {
    struct job *job;
    uint32_t bound;
    /* For each id, how many members it has at all depths. An array's elements count once. */
    uint32_t *members;
};

static spv_result_t check_header(void *opaque, spv_endianness_t order, uint32_t magic,
                                 uint32_t version, uint32_t generator, uint32_t bound,
                                 uint32_t schema)
{
    struct survey *survey = opaque;
    (void)order, (void)magic, (void)generator, (void)schema;
    unsigned major = version >> 16 & 0xff, minor = version >> 8 & 0xff;
    if (major != 1 || minor > SPIRV_ACCEPTED_MINOR)
        job_error(survey->job,
                  "the module is SPIR-V %u.%u, and the newest that Heddle reads is 1.%u", major,
                  minor, SPIRV_ACCEPTED_MINOR);
    else if (bound > MAX_ID)
        job_error(survey->job, "the SPIR-V module has more ids than the limit of %u", MAX_ID);
    else
        survey->members = allocate(survey->bound = bound, sizeof(*survey->members));
    return survey->job->failed ? SPV_REQUESTED_TERMINATION : SPV_SUCCESS;
}

static void count_members(struct survey *survey, const spv_parsed_instruction_t *instruction)
{
    uint64_t count = 1;
    for (unsigned i = 2; i < instruction->num_words; i++) {
        if (instruction->words[i] < survey->bound)
            count += survey->members[instruction->words[i]] + 1;
    }
    if (count > MAX_MEMBERS)
        job_error(survey->job,
                  "a type in the SPIR-V module has more nested members than the limit of %u",
                  MAX_MEMBERS);
    else if (instruction->result_id < survey->bound)
        survey->members[instruction->result_id] = count;
}

static spv_result_t check_instruction(void *opaque, const spv_parsed_instruction_t *instruction)
{
    struct survey *survey = opaque;
    bool is_model = instruction->opcode == SpvOpMemoryModel;
    if (is_model && instruction->words[2] != SpvMemoryModelOpenCL)
        job_error(survey->job, "the SPIR-V module is a shader, not an OpenCL program");
    else if (is_model && instruction->words[1] != SpvAddressingModelPhysical64)
        job_error(survey->job, "the SPIR-V module is not for 64-bit addresses");
    else if (instruction->opcode == SpvOpTypeStruct || instruction->opcode == SpvOpTypeArray)
        count_members(survey, instruction);
    return survey->job->failed ? SPV_REQUESTED_TERMINATION : SPV_SUCCESS;
}

/* Clang may leave words at the end of a null event, which the parser would not get past. */
static void blank_stray_words(uint32_t *words, size_t count)
{
    const size_t proper = 3;
    for (size_t at = HEADER_WORDS, length; at < count; at += length) {
        length = words[at] >> SpvWordCountShift;
        if (!length || length > count - at)
            return;
        if ((words[at] & SpvOpCodeMask) != SpvOpConstantNull || length <= proper)
            continue;
        words[at] = proper << SpvWordCountShift | SpvOpConstantNull;
        for (size_t i = proper; i < length; i++)
            words[at + i] = 1U << SpvWordCountShift | SpvOpNop;
    }
}

bool spirv_validate(struct job *job, struct buffer *module)
{
    struct compiler_blob source = job->request->source;
    if (!spirv_is_recognised(source) || source.size % sizeof(uint32_t)) {
        job_error(job, "the module is not SPIR-V, or is cut short");
        return false;
    }
    /* A copy, for its alignment. */
    size_t count = source.size / sizeof(uint32_t);
    uint32_t *words = memcpy(allocate(count, sizeof(*words)), source.data, source.size);
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = NULL;
    struct survey survey = {.job = job};

    blank_stray_words(words, count);
    spv_result_t error = spvBinaryParse(context, &survey, words, count, check_header,
                                        check_instruction, &diagnostic);
    if (!error) {
        spirv_rewrite(words, count, module);
        error = spvValidateBinary(context, (const uint32_t *)module->data,
                                  module->size / sizeof(uint32_t), &diagnostic);
    }
    if (error && !job->failed)
        job_error(job, "the SPIR-V module is not valid: %s", diagnostic ? diagnostic->error : "");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    free(survey.members);
    free(words);
    return !job->failed;
}
