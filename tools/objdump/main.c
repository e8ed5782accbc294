// SPDX-License-Identifier: MIT
/* heddle objdump: a binary's kernels and code, with Heddle's own instructions by name. */
#include "qemu-device/isa/decode.h"
#include "qemu-device/isa/disassemble.h"
#include "tools/cc/file.h"
#include "tools/heddle/common/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: heddle objdump FILE\n\n"
    "Lists the kernels of a binary from 'heddle cc' or CL_PROGRAM_BINARIES, with their arguments\n"
    "and the memory that they need, and disassembles its code. '-' is stdin.";

static void print_argument(const struct binary_argument *argument)
{
    static const char *const spaces[ARGUMENT_SAMPLER + 1] = {
        [ARGUMENT_GLOBAL] = "global ",
        [ARGUMENT_CONSTANT] = "constant ",
        [ARGUMENT_LOCAL] = "local ",
    };
    static const char *const accesses[] = {"", "read_only ", "write_only ", "read_write "};
    bool is_const = (argument->qualifiers & QUALIFIER_CONST) && argument->kind != ARGUMENT_CONSTANT;
    printf("  argument at %" PRIu32 ", %" PRIu32 " bytes: %s%s%s%s%s %s%s\n", argument->offset,
           argument->size, spaces[argument->kind] ? spaces[argument->kind] : "",
           accesses[argument->access], is_const ? "const " : "",
           argument->qualifiers & QUALIFIER_VOLATILE ? "volatile " : "", argument->type_name,
           argument->qualifiers & QUALIFIER_RESTRICT ? "restrict " : "", argument->name);
}

static void print_kernel(const struct binary_kernel *kernel)
{
    printf("kernel %s\n", kernel->name);
    if (*kernel->attributes)
        printf("  attributes: %s\n", kernel->attributes);
    printf("  local memory: %" PRIu32 " bytes\n", kernel->local_size);
    printf("  private memory: %" PRIu32 " bytes\n", kernel->private_size);
    if (kernel->uses_printf)
        puts("  uses printf");
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        print_argument(&kernel->arguments[i]);
}

static void print_code(const struct binary *binary)
{
    char *image = malloc(binary->image_size);
    if (!image)
        die(EXIT_FAILURE, "out of memory");
    binary_load_image(binary, 0, image);
    for (uint32_t offset = 0; offset < binary->code_size; offset += ISA_INSTRUCTION_SIZE) {
        uint64_t address = binary->code_offset + offset;
        const char *function = binary_function_at(binary, offset);
        if (function)
            printf("\n%s:\n", function);
        uint32_t word;
        memcpy(&word, image + address, sizeof(word));
        printf("%8" PRIx64 ":  %08" PRIx32 "  %s\n", address, word,
               isa_disassemble(word, address).text);
    }
    free(image);
}

int main(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
        return puts(help) < 0;
    if (argc != 2 || (argv[1][0] == '-' && argv[1][1]))
        die(EXIT_USAGE, "name one file and no options; see 'heddle objdump --help'");

    struct compiler_blob file = file_read(argv[1]);
    const char *reason;
    struct binary *binary = binary_open(file.data, file.size, &reason);
    free((void *)file.data);
    if (!binary)
        die(EXIT_FAILURE, "%s: %s", argv[1], reason);
    if (binary->kind != BINARY_EXECUTABLE)
        die(EXIT_FAILURE, "%s: an object or a library has no code until 'heddle cc' links it",
            argv[1]);

    for (uint32_t i = 0; i < binary->kernel_count; i++)
        print_kernel(&binary->kernels[i]);
    print_code(binary);
    binary_close(binary);
    if (fflush(stdout) != 0 || ferror(stdout))
        die(EXIT_FAILURE, "cannot write to stdout: %m");
    return EXIT_SUCCESS;
}
