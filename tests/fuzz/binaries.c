// SPDX-License-Identifier: MIT
/* Gives the loader any file, with a correct checksum as a forger would make it. */
#include "compiler/common/elf_file.h"
#include "compiler/compiler.h"
#include "uapi/heddle_binary.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LOADED_SIZE (16 << 20)

static void forge_checksum(uint8_t *file, size_t size)
{
    Elf *elf = elf_file_open(file, size);
    size_t note, note_size;
    size_t checksum = elf && elf_file_note(elf, &note, &note_size)
                          ? note + offsetof(struct heddle_note, checksum)
                          : offsetof(struct heddle_container, checksum);

    elf_end(elf);
    if (checksum < size && size - checksum >= sizeof(uint64_t))
        file_seal(file, size, checksum);
}

/* What the runtime relies on without looking. */
static void check_kernel(const struct binary *binary, const struct binary_kernel *kernel)
{
    static volatile size_t letters;

    letters = strlen(kernel->name) + strlen(kernel->attributes) +
              strlen(binary_function_at(binary, kernel->entry) ?: "");
    if (kernel->entry >= binary->code_size)
        abort();
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct binary_argument *argument = &kernel->arguments[i];

        letters += strlen(argument->name) + strlen(argument->type_name);
        if ((uint64_t)argument->offset + argument->size > kernel->argument_block_size)
            abort();
    }
}

static void use(const struct binary *binary)
{
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        check_kernel(binary, &binary->kernels[i]);
    if (binary->code_offset + binary->code_size > binary->image_size)
        abort();

    void *image = binary->image_size <= MAX_LOADED_SIZE ? malloc(binary->image_size) : NULL;
    if (image)
        binary_load_image(binary, UINT64_C(0xffff800000000000), image);
    free(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *file = size ? malloc(size) : NULL;
    const char *reason = NULL;

    if (!file)
        return 0;
    memcpy(file, data, size);
    forge_checksum(file, size);
    struct binary *binary = binary_open(file, size, &reason);
    struct line_table *lines = binary ? line_table_open(file, size) : NULL;
    free(file);

    struct source_line line = line_table_find(lines, size % 64);
    if (line.file && (strlen(line.file) > 2 * size || !line.number))
        abort();
    line_table_close(lines);
    if (!binary && !reason)
        abort();
    if (binary && binary->kind == BINARY_EXECUTABLE)
        use(binary);
    binary_close(binary);
    return 0;
}
