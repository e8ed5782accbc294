// SPDX-License-Identifier: MIT
#include "qemu-device/jit/translator/ir.h"

#include "qemu-device/jit/translator/task.h"

#include <string.h>

#define RARE_ODDS 100000

struct ir ir;

LLVMValueRef call_intrinsic(const char *name, LLVMTypeRef *types, LLVMValueRef *arguments)
{
    unsigned type_count = 0, count = 0;

    while (types[type_count])
        type_count++;
    while (arguments[count])
        count++;

    LLVMValueRef function = LLVMGetIntrinsicDeclaration(
        ir.module, LLVMLookupIntrinsicID(name, strlen(name)), types, type_count);
    return BUILD(Call2, LLVMGlobalGetValueType(function), function, arguments, count);
}

LLVMTypeRef integer_type(unsigned bits)
{
    return LLVMIntTypeInContext(ir.context, bits);
}

LLVMTypeRef vector_type(unsigned bits, unsigned count)
{
    return LLVMVectorType(integer_type(bits), count);
}

LLVMTypeRef pointer_type(void)
{
    return LLVMPointerTypeInContext(ir.context, 0);
}

static bool is_vector(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

unsigned length_of(LLVMValueRef vector)
{
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

LLVMTypeRef shaped_like(LLVMValueRef value, LLVMTypeRef element)
{
    return is_vector(value) ? LLVMVectorType(element, length_of(value)) : element;
}

unsigned bits_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);

    return LLVMGetIntTypeWidth(is_vector(value) ? LLVMGetElementType(type) : type);
}

static LLVMValueRef number_of(unsigned bits, int64_t number)
{
    return LLVMConstInt(integer_type(bits), number & (UINT64_MAX >> (64 - bits)), false);
}

LLVMValueRef number32(int64_t number)
{
    return number_of(32, number);
}

LLVMValueRef number64(int64_t number)
{
    return number_of(64, number);
}

LLVMValueRef number_like(LLVMValueRef value, int64_t number)
{
    LLVMValueRef scalar = number_of(bits_of(value), number);

    return is_vector(value) ? splat(scalar, length_of(value)) : scalar;
}

LLVMValueRef steps(unsigned bits, unsigned count, unsigned period, int64_t step)
{
    LLVMValueRef *elements = (LLVMValueRef *)task_allocate(count, sizeof(LLVMValueRef));

    for (unsigned i = 0; i < count; i++)
        elements[i] = number_of(bits, i % period * step);
    return LLVMConstVector(elements, count);
}

LLVMValueRef constant_data(const void *bytes, size_t size)
{
    LLVMValueRef data = LLVMConstStringInContext2(ir.context, bytes, size, true);
    LLVMValueRef global = LLVMAddGlobal(ir.module, LLVMTypeOf(data), "");

    LLVMSetInitializer(global, data);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, sizeof(uint64_t));
    return global;
}

LLVMValueRef resize(LLVMValueRef value, unsigned bits, bool is_signed)
{
    return BUILD(IntCast2, value, shaped_like(value, integer_type(bits)), is_signed);
}

LLVMValueRef pick(LLVMValueRef vector, unsigned first, int step, unsigned count)
{
    LLVMValueRef indexes = steps(32, count, count, step);

    if (first)
        indexes = BUILD(Add, indexes, number_like(indexes, first));
    return BUILD(ShuffleVector, vector, LLVMGetPoison(LLVMTypeOf(vector)), indexes);
}

LLVMValueRef splat(LLVMValueRef scalar, unsigned count)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));

    return BUILD(ShuffleVector, BUILD(InsertElement, empty, scalar, number32(0)), empty,
                 LLVMConstNull(vector_type(32, count)));
}

LLVMValueRef concatenate(const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];

    LLVMValueRef low = concatenate(vectors, count / 2);
    LLVMValueRef high = concatenate(vectors + count / 2, count / 2);
    unsigned length = 2 * length_of(low);
    return BUILD(ShuffleVector, low, high, steps(32, length, length, 1));
}

LLVMValueRef is_nonzero(LLVMValueRef value)
{
    return BUILD(IsNotNull, value);
}

LLVMValueRef is_zero(LLVMValueRef value)
{
    return BUILD(IsNull, value);
}

LLVMValueRef to_mask(LLVMValueRef booleans)
{
    return BUILD(BitCast, booleans, integer_type(length_of(booleans)));
}

LLVMValueRef from_mask(LLVMValueRef mask)
{
    return BUILD(BitCast, mask, vector_type(1, bits_of(mask)));
}

LLVMValueRef index_by(LLVMValueRef pointer, LLVMValueRef index, size_t element_size)
{
    return BUILD(GEP2, LLVMArrayType2(integer_type(8), element_size), pointer, &index, 1);
}

LLVMValueRef offset_by(LLVMValueRef pointer, int64_t bytes)
{
    return bytes ? index_by(pointer, number64(bytes), 1) : pointer;
}

LLVMValueRef load_at(LLVMTypeRef type, LLVMValueRef pointer, int64_t offset)
{
    LLVMValueRef load = BUILD(Load2, type, offset_by(pointer, offset));

    LLVMSetAlignment(load, 1);
    return load;
}

void store_at(LLVMValueRef value, LLVMValueRef pointer, int64_t offset)
{
    LLVMSetAlignment(LLVMBuildStore(ir.builder, value, offset_by(pointer, offset)), 1);
}

LLVMValueRef new_variable(LLVMTypeRef type)
{
    return LLVMBuildAlloca(ir.prologue, type, "");
}

LLVMValueRef new_warp_variable(LLVMValueRef initial)
{
    LLVMValueRef variable = new_variable(LLVMTypeOf(initial));

    LLVMBuildStore(ir.turn_start, initial, variable);
    return variable;
}

LLVMValueRef get(LLVMValueRef variable)
{
    return BUILD(Load2, LLVMGetAllocatedType(variable), variable);
}

void put(LLVMValueRef variable, LLVMValueRef value)
{
    LLVMBuildStore(ir.builder, value, variable);
}

LLVMBasicBlockRef new_block(void)
{
    return LLVMAppendBasicBlockInContext(ir.context, ir.function, "");
}

void begin(LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(ir.builder, block);
}

void go_to(LLVMBasicBlockRef block)
{
    LLVMBuildBr(ir.builder, block);
}

void branch(LLVMValueRef condition, LLVMBasicBlockRef if_true, LLVMBasicBlockRef if_false)
{
    LLVMBuildCondBr(ir.builder, condition, if_true, if_false);
}

LLVMBasicBlockRef rarely_if(LLVMValueRef condition)
{
    static const char kind[] = "branch_weights";
    LLVMBasicBlockRef rare = new_block(), usual = new_block();
    LLVMMetadataRef odds[] = {LLVMMDStringInContext2(ir.context, kind, strlen(kind)),
                              LLVMValueAsMetadata(number32(1)),
                              LLVMValueAsMetadata(number32(RARE_ODDS))};

    LLVMSetMetadata(LLVMBuildCondBr(ir.builder, condition, rare, usual),
                    LLVMGetMDKindIDInContext(ir.context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, odds, 3)));
    begin(rare);
    return usual;
}

void rejoin(LLVMBasicBlockRef block)
{
    go_to(block);
    begin(block);
}
