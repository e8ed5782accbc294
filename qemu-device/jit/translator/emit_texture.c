// SPDX-License-Identifier: MIT
/* Calls the texture unit, whose operands pass through the frame. */
#include "qemu-device/jit/translator/emit.h"

static void call_unit(struct emitter *emitter, struct node *node)
{
    bool is_uniform = node->in[0]->divergence == UNIFORM && node->in[1]->divergence == UNIFORM;

    for (unsigned i = 0; i < 2; i++) {
        if (is_uniform)
            store_at(as_scalar(emitter, node->in[i], 0), emitter->frame,
                     FRAME(rows) + i * (int64_t)sizeof(uint64_t));
        else
            store_at(as_vector(emitter, node->in[i], 64), emitter->frame,
                     i ? FRAME(data) : FRAME(addresses));
    }
    call_helper(emitter, is_uniform ? JIT_TEXTURE : JIT_TEXTURE_LANES,
                constant_data(&node->op, sizeof(node->op)));
}

struct parts emit_texture(struct emitter *emitter, struct node *node)
{
    int64_t word = FRAME(words) + node->number * (int64_t)sizeof(simt_words);

    if (node->kind == TEXTURE_OUTPUT)
        return (struct parts){{load_at(vector_type(32, LANES), emitter->frame, word)}};
    if (node->kind == TEXTURE_INPUT)
        store_at(as_vector(emitter, node->in[0], 32), emitter->frame, word);
    else
        call_unit(emitter, node);
    return (struct parts){0};
}
