// SPDX-License-Identifier: MIT
/* The translator trusts its input, so SPIRV-Tools sees it first. */
#include "compiler/helper/spirv/spirv.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

/* The translator knows no later version, and not all of 1.3 and 1.4. */
#define SPIRV_ACCEPTED_MINOR 4

static spv_result_t check_header(void *job, spv_endianness_t order, uint32_t magic,
                                 uint32_t version, uint32_t generator, uint32_t bound,
                                 uint32_t schema)
{
    (void)order, (void)magic, (void)generator, (void)bound, (void)schema;
    unsigned major = version >> 16 & 0xff, minor = version >> 8 & 0xff;
    if (major != 1 || minor > SPIRV_ACCEPTED_MINOR)
        job_error(job, "the module is SPIR-V %u.%u, and the newest that Heddle reads is 1.%u",
                  major, minor, SPIRV_ACCEPTED_MINOR);
    return SPV_SUCCESS;
}

static spv_result_t check_instruction(void *job, const spv_parsed_instruction_t *instruction)
{
    if (instruction->opcode != SpvOpMemoryModel)
        return SPV_SUCCESS;
    if (instruction->words[2] != SpvMemoryModelOpenCL)
        job_error(job, "the SPIR-V module is a shader, not an OpenCL program");
    else if (instruction->words[1] != SpvAddressingModelPhysical64)
        job_error(job, "the SPIR-V module is not for 64-bit addresses");
    return SPV_SUCCESS;
}

bool spirv_validate(struct job *job)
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

    if (spvValidateBinary(context, words, count, &diagnostic) != SPV_SUCCESS)
        job_error(job, "the SPIR-V module is not valid: %s", diagnostic ? diagnostic->error : "");
    else
        spvBinaryParse(context, job, words, count, check_header, check_instruction, NULL);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    free(words);
    return !job->failed;
}
