// SPDX-License-Identifier: MIT
/* Transposes the lanes' rows into a window, in tiles of eight lanes by four words. */
#include "qemu-device/jit/runner.h"

#include <immintrin.h>

#define TILE_LANES 8
#define TILE_WORDS 4

/* The host's prefetchers do not follow 32 rows at once. */
#define PREFETCH_DISTANCE (2 * JIT_WINDOW_SIZE)

__attribute__((target("avx2"))) void jit_window_load(struct jit_window *window,
                                                     const uint8_t *const rows[HEDDLE_WARP_SIZE])
{
    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++)
        __builtin_prefetch(rows[lane] + PREFETCH_DISTANCE);
    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane += TILE_LANES) {
#pragma clang loop unroll(full)
        for (size_t word = 0; word < JIT_WINDOW_SIZE / sizeof(uint32_t); word += TILE_WORDS) {
            __m256i in[TILE_WORDS];

            for (size_t i = 0; i < TILE_WORDS; i++)
                in[i] = _mm256_loadu2_m128i((const void *)(rows[lane + i + 4] + 4 * word),
                                            (const void *)(rows[lane + i] + 4 * word));

            __m256i low[] = {_mm256_unpacklo_epi32(in[0], in[1]),
                             _mm256_unpacklo_epi32(in[2], in[3])};
            __m256i high[] = {_mm256_unpackhi_epi32(in[0], in[1]),
                              _mm256_unpackhi_epi32(in[2], in[3])};
            __m256i out[] = {
                _mm256_unpacklo_epi64(low[0], low[1]), _mm256_unpackhi_epi64(low[0], low[1]),
                _mm256_unpacklo_epi64(high[0], high[1]), _mm256_unpackhi_epi64(high[0], high[1])};
            for (size_t i = 0; i < TILE_WORDS; i++)
                _mm256_store_si256((void *)&window->words[word + i][lane], out[i]);
        }
    }
}
