// SPDX-License-Identifier: MIT
#include "qemu-device/jit/window.h"

#include <immintrin.h>

#define WORDS (JIT_WINDOW_SIZE / sizeof(uint32_t))

/* Rows that lie this close together are soon used up, and the next warp's follow them. */
#define MAX_DENSE_SIZE 8192

#define AVX2   __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl"), min_vector_width(512)))
#define INLINE static inline __attribute__((always_inline))

typedef uint64_t longs __attribute__((ext_vector_type(HEDDLE_WARP_SIZE), aligned(8)));
typedef bool booleans __attribute__((ext_vector_type(HEDDLE_WARP_SIZE)));

/* In tiles of eight lanes by four words. */
AVX2 void jit_window_load(struct jit_window *window, const uint8_t *const rows[HEDDLE_WARP_SIZE])
{
    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane += 8) {
#pragma clang loop unroll(full)
        for (size_t word = 0; word < WORDS; word += 4) {
            __m256i in[4];

            for (size_t i = 0; i < 4; i++)
                in[i] = _mm256_loadu2_m128i((const void *)(rows[lane + i + 4] + 4 * word),
                                            (const void *)(rows[lane + i] + 4 * word));

            __m256i low[] = {_mm256_unpacklo_epi32(in[0], in[1]),
                             _mm256_unpacklo_epi32(in[2], in[3])};
            __m256i high[] = {_mm256_unpackhi_epi32(in[0], in[1]),
                              _mm256_unpackhi_epi32(in[2], in[3])};
            __m256i out[] = {
                _mm256_unpacklo_epi64(low[0], low[1]), _mm256_unpackhi_epi64(low[0], low[1]),
                _mm256_unpacklo_epi64(high[0], high[1]), _mm256_unpackhi_epi64(high[0], high[1])};
            for (size_t i = 0; i < 4; i++)
                _mm256_store_si256((void *)&window->words[word + i][lane], out[i]);
        }
    }
}

/* Sixteen lanes at a time. Four rounds of a perfect shuffle transpose them. */
AVX512 static void load_wide(struct jit_window *window, const uint8_t *const rows[HEDDLE_WARP_SIZE])
{
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(WORDS / 2));

    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane += WORDS) {
        __m512i vectors[5][WORDS];

#pragma clang loop unroll(full)
        for (size_t i = 0; i < WORDS; i++)
            vectors[0][i] = _mm512_loadu_si512(rows[lane + i]);
#pragma clang loop unroll(full)
        for (size_t step = 0; step < 4 * WORDS; step++) {
            const __m512i *from = vectors[step / WORDS] + step % WORDS / 2;

            vectors[step / WORDS + 1][step % WORDS] =
                _mm512_permutex2var_epi32(from[0], step % 2 ? high : low, from[WORDS / 2]);
        }
#pragma clang loop unroll(full)
        for (size_t i = 0; i < WORDS; i++)
            _mm512_store_si512(&window->words[i][lane], vectors[4][i]);
    }
}

/* Idle lanes read what the first active one does. */
INLINE bool find_rows(struct jit_window *window, const struct jit_site *site, int32_t offset,
                      uint32_t mask, const uint8_t *rows[HEDDLE_WARP_SIZE])
{
    longs addresses = *(const longs *)window->addresses;
    longs places =
        (__builtin_bit_cast(booleans, mask) ? addresses
                                            : (longs)window->addresses[simt_first_lane(mask)]) -
        site->start;
    uint64_t least = __builtin_reduce_min(places), most = __builtin_reduce_max(places);
    uint64_t size = most - least + JIT_WINDOW_SIZE;

    if (most >= site->room)
        return false;
    window->first = site->start + offset + least;
    window->last = window->first + (size - 1);
    *(longs *)rows = places + (site->start + site->bias + offset);

    /* The host's prefetchers do not follow 32 rows at once. */
    uint64_t ahead = size <= MAX_DENSE_SIZE ? size : UINT64_C(2) * JIT_WINDOW_SIZE;
#pragma clang loop unroll(full)
    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++)
        __builtin_prefetch(((const uint8_t *volatile *)rows)[lane] + ahead);
    return true;
}

AVX2 static bool fill_narrow(struct jit_window *window, const struct jit_site *site, int32_t offset,
                             uint32_t mask)
{
    const uint8_t *rows[HEDDLE_WARP_SIZE];
    bool is_found = find_rows(window, site, offset, mask, rows);

    if (is_found)
        jit_window_load(window, rows);
    return is_found;
}

AVX512 static bool fill_wide(struct jit_window *window, const struct jit_site *site, int32_t offset,
                             uint32_t mask)
{
    alignas(64) const uint8_t *rows[HEDDLE_WARP_SIZE];
    bool is_found = find_rows(window, site, offset, mask, rows);

    if (is_found)
        load_wide(window, rows);
    return is_found;
}

bool jit_window_fill(struct jit_window *window, const struct jit_site *site, int32_t offset,
                     uint32_t mask, bool has_avx512)
{
    return (has_avx512 ? fill_wide : fill_narrow)(window, site, offset, mask);
}
