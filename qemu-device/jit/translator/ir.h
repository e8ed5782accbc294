/* SPDX-License-Identifier: MIT */
/* Short ways to write LLVM's IR. Most take scalars and vectors alike. */
#ifndef HEDDLE_TRANSLATOR_IR_H
#define HEDDLE_TRANSLATOR_IR_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

/* The function being written. There is one at a time. */
extern struct ir {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMValueRef function;
    LLVMBuilderRef builder;
    /* Stays at the start of the function, for variables. */
    LLVMBuilderRef prologue;
    /* Stays where a warp's turn starts. */
    LLVMBuilderRef turn_start;
} ir;

#define BUILD(operation, ...) LLVMBuild##operation(ir.builder, __VA_ARGS__, "")

/* Calls an intrinsic, given the types in its name as a list in parentheses. */
#define IR_LIST(...) __VA_ARGS__
#define INTRINSIC(name, types, ...)                                                                \
    call_intrinsic("llvm." name, (LLVMTypeRef[]){IR_LIST types, NULL},                             \
                   (LLVMValueRef[]){__VA_ARGS__, NULL})
LLVMValueRef call_intrinsic(const char *name, LLVMTypeRef *types, LLVMValueRef *arguments);

LLVMTypeRef integer_type(unsigned bits);
LLVMTypeRef vector_type(unsigned bits, unsigned count);
LLVMTypeRef pointer_type(void);
/* A scalar or a vector, as the value is. */
LLVMTypeRef shaped_like(LLVMValueRef value, LLVMTypeRef element);
unsigned bits_of(LLVMValueRef value);
unsigned length_of(LLVMValueRef vector);

LLVMValueRef number32(int64_t number);
LLVMValueRef number64(int64_t number);
LLVMValueRef number_like(LLVMValueRef value, int64_t number);
/* A vector whose element i is (i % period) * step. */
LLVMValueRef steps(unsigned bits, unsigned count, unsigned period, int64_t step);
/* A copy of some bytes, which goes with the code. */
LLVMValueRef constant_data(const void *bytes, size_t size);

LLVMValueRef resize(LLVMValueRef value, unsigned bits, bool is_signed);
LLVMValueRef splat(LLVMValueRef scalar, unsigned count);
/* Elements first, first + step and so on. */
LLVMValueRef pick(LLVMValueRef vector, unsigned first, int step, unsigned count);
/* Of a power of two of equal vectors. */
LLVMValueRef concatenate(const LLVMValueRef *vectors, unsigned count);
LLVMValueRef is_nonzero(LLVMValueRef value);
LLVMValueRef is_zero(LLVMValueRef value);
/* Between a vector of booleans and an integer with a bit for each. */
LLVMValueRef to_mask(LLVMValueRef booleans);
LLVMValueRef from_mask(LLVMValueRef mask);

LLVMValueRef offset_by(LLVMValueRef pointer, int64_t bytes);
LLVMValueRef index_by(LLVMValueRef pointer, LLVMValueRef index, size_t element_size);
/* With no promise of alignment. */
LLVMValueRef load_at(LLVMTypeRef type, LLVMValueRef pointer, int64_t offset);
void store_at(LLVMValueRef value, LLVMValueRef pointer, int64_t offset);

LLVMValueRef new_variable(LLVMTypeRef type);
/* One that has this value again whenever a warp's turn starts. */
LLVMValueRef new_warp_variable(LLVMValueRef initial);
LLVMValueRef get(LLVMValueRef variable);
void put(LLVMValueRef variable, LLVMValueRef value);

LLVMBasicBlockRef new_block(void);
void begin(LLVMBasicBlockRef block);
void go_to(LLVMBasicBlockRef block);
void branch(LLVMValueRef condition, LLVMBasicBlockRef if_true, LLVMBasicBlockRef if_false);
/* Goes on in the block for the rare case, and returns the one for the usual case. */
LLVMBasicBlockRef rarely_if(LLVMValueRef condition);
/* Ends a rare case that comes back. */
void rejoin(LLVMBasicBlockRef block);

#endif
