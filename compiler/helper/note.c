// SPDX-License-Identifier: MIT
#include "compiler/helper/note.h"

#include "compiler/common/elf_file.h"
#include "compiler/helper/ir.h"

#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

static struct buffer encode(const struct kernel_list *kernels)
{
    struct heddle_note note = {
        .version = HEDDLE_BINARY_VERSION,
        .kernel_count = kernels->count,
        .strings_size = kernels->strings.size,
    };
    for (size_t i = 0; i < kernels->count; i++)
        note.argument_count += kernels->items[i].note.argument_count;

    struct buffer bytes = {0};
    buffer_append(&bytes, &note, sizeof(note));
    for (size_t i = 0; i < kernels->count; i++)
        buffer_append(&bytes, &kernels->items[i].note, sizeof(struct heddle_note_kernel));
    for (size_t i = 0; i < kernels->count; i++)
        buffer_append(&bytes, kernels->items[i].arguments,
                      kernels->items[i].note.argument_count * sizeof(struct heddle_note_argument));
    buffer_append(&bytes, kernels->strings.data, kernels->strings.size);
    return bytes;
}

void note_reserve(LLVMModuleRef module, const struct kernel_list *kernels)
{
    struct buffer bytes = encode(kernels);
    struct buffer text = {0};
    buffer_printf(&text,
                  ".pushsection " HEDDLE_NOTE_SECTION ", \"\", @note\n"
                  ".word %zu, %zu, %#x\n"
                  ".asciz \"" HEDDLE_NOTE_OWNER "\"\n"
                  ".balign 4\n.zero %zu\n.balign 4\n.popsection\n",
                  sizeof(HEDDLE_NOTE_OWNER), bytes.size, HEDDLE_NOTE_TYPE, bytes.size);
    LLVMAppendModuleInlineAsm(module, text.data, text.size);
    buffer_free(&text);
    buffer_free(&bytes);
}

static bool find_entries(Elf *elf, struct kernel_list *kernels)
{
    GElf_Shdr text = {0};
    elf_file_section(elf, ".text", &text);
    size_t count;
    struct elf_symbol *symbols = elf_file_functions(elf, &count);
    size_t found = 0;
    for (size_t k = 0; k < kernels->count; k++) {
        struct heddle_note_kernel *note = &kernels->items[k].note;
        for (size_t i = 0; i < count; i++) {
            if (strcmp(symbols[i].name, name_of(kernels->items[k].entry)) == 0) {
                note->entry = symbols[i].address - text.sh_addr;
                found++;
            }
        }
    }
    free(symbols);
    return found == kernels->count;
}

static bool fill(struct buffer *binary, struct kernel_list *kernels)
{
    size_t offset;
    size_t size;
    Elf *elf = elf_file_open(binary->data, binary->size);
    bool ok = elf && elf_file_note(elf, &offset, &size) && find_entries(elf, kernels);
    elf_end(elf);

    struct buffer bytes = encode(kernels);
    ok = ok && bytes.size == size;
    if (ok) {
        memcpy(binary->data + offset, bytes.data, size);
        file_seal(binary->data, binary->size, offset + offsetof(struct heddle_note, checksum));
    }
    buffer_free(&bytes);
    return ok;
}

void note_write(struct job *job, struct kernel_list *kernels)
{
    const char *reason = "its kernels or its note are missing";
    struct binary *binary = NULL;
    if (fill(&job->binary, kernels))
        binary = binary_open(job->binary.data, job->binary.size, &reason);
    if (!binary)
        job_error(job, "the linked program cannot be loaded: %s", reason);
    binary_close(binary);
}
