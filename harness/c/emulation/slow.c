/* The emulated intrinsics that are not inlined. Results are put together in 256-bit halves,
 * because the caller's 256-bit loads would stall on narrower stores. */
#include <immintrin.h>

typedef simde__m256i half;
typedef uint64_t words __attribute__((vector_size(32)));
typedef union {
    simde__m512i whole;
    half halves[2];
} vector;

#define ONES UINT64_C(0x0101010101010101)
#define ON_HALF(f, a, b, i) f((vector){a}.halves[i], (vector){b}.halves[i])
#define BY_HALVES(f, a, b) ((vector){.halves = {ON_HALF(f, a, b, 0), ON_HALF(f, a, b, 1)}}.whole)

/* A block at a time, because SIMDe's own does not use the host's 128-bit instruction. */
#define BLOCK(a, i) simde_mm256_extracti128_si256(a, i)
#define CLMUL(which)                                                                          \
    static inline half clmul_##which(half a, half b)                                          \
    {                                                                                         \
        const simde__m128i low = _mm_clmulepi64_si128(BLOCK(a, 0), BLOCK(b, 0), which);       \
        const simde__m128i high = _mm_clmulepi64_si128(BLOCK(a, 1), BLOCK(b, 1), which);      \
        return simde_mm256_inserti128_si256(simde_mm256_castsi128_si256(low), high, 1);       \
    }
CLMUL(0x00)
CLMUL(0x01)
CLMUL(0x10)
CLMUL(0x11)

simde__m512i harness_clmul(simde__m512i a, simde__m512i b, int which)
{
    if (which & 0x10) return which & 1 ? BY_HALVES(clmul_0x11, a, b) : BY_HALVES(clmul_0x10, a, b);
    return which & 1 ? BY_HALVES(clmul_0x01, a, b) : BY_HALVES(clmul_0x00, a, b);
}

half harness_clmul256(half a, half b, int which)
{
    if (which & 0x10) return which & 1 ? clmul_0x11(a, b) : clmul_0x10(a, b);
    return which & 1 ? clmul_0x01(a, b) : clmul_0x00(a, b);
}

static inline words swap_bits(words a, uint64_t mask, int distance)
{
    const words t = (a ^ a >> distance) & mask;
    return a ^ t ^ t << distance;
}

/* Bit i of a result is the parity of x and byte 7 - i of the matrix. Transposed, the matrix has in
 * byte 7 - j the column that bit j of x selects. SIMDe's own is far slower. */
static inline half affine(half x, half matrix)
{
    words columns = swap_bits((words)matrix, 0x0055005500550055, 9);
    columns = swap_bits(swap_bits(columns, 0x0000333300003333, 18), 0x000000000f0f0f0f, 36);
    words sum = {0}, index = {0, 8 * ONES, 0, 8 * ONES};
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++, index += ONES, x = simde_mm256_add_epi8(x, x)) {
        const half selected = simde_mm256_cmpgt_epi8(simde_mm256_setzero_si256(), x);
        sum ^= (words)selected & (words)simde_mm256_shuffle_epi8((half)columns, (half)index);
    }
    return (half)sum;
}

simde__m512i harness_affine(simde__m512i x, simde__m512i matrix, int constant)
{
    return BY_HALVES(affine, x, matrix) ^ _mm512_set1_epi64(ONES * (uint8_t)constant);
}

simde__m128i harness_affine128(simde__m128i x, simde__m128i matrix, int constant)
{
    const half wide = affine(simde_mm256_broadcastsi128_si256(x), simde_mm256_broadcastsi128_si256(matrix));
    return BLOCK(wide, 0) ^ simde_mm_set1_epi8((int8_t)constant);
}

#define FORWARD(ours, theirs) \
    simde__m512i harness_##ours(simde__m512i a, simde__m512i b) { return simde_mm512_##theirs(a, b); }

FORWARD(permute_bytes, permutexvar_epi8)
FORWARD(shuffle_bytes, shuffle_epi8)
FORWARD(interleave_low, unpacklo_epi8)
FORWARD(interleave_high, unpackhi_epi8)
FORWARD(multiply_halves, mul_epu32)
FORWARD(least_halves, min_epu32)

simde__m512i harness_blend_halves(simde__mmask16 second, simde__m512i a, simde__m512i b)
{
    return simde_mm512_mask_blend_epi32(second, a, b);
}

/* Adds 52 bits, from bit `shift` on, of the product of the low 52 bits of a and b. */
simde__m512i harness_madd52(simde__m512i sum, simde__m512i a, simde__m512i b, int shift)
{
    const uint64_t ones = (UINT64_C(1) << 52) - 1;
    const harness_u512 x = (harness_u512)a & ones, y = (harness_u512)b & ones;
    harness_u512 part;
    for (int i = 0; i < 8; i++) part[i] = (uint64_t)((__uint128_t)x[i] * y[i] >> shift);
    return HARNESS_OP(sum, +, part & ones);
}

simde__m512i harness_permute_words(simde__mmask8 keep, simde__m512i index, simde__m512i a)
{
    return simde_mm512_maskz_permutexvar_epi64(keep, index, a);
}

typedef uint32_t four __attribute__((vector_size(16)));
#define ROTATE(a, n) ((a) >> (n) | (a) << (32 - (n)))

simde__m128i harness_sha256_rounds(simde__m128i cdgh, simde__m128i abef, simde__m128i message)
{
    four old = (four)cdgh, new = (four)abef;
    for (int i = 0; i < 2; i++) {
        const uint32_t a = new[3], b = new[2], c = old[3], e = new[1], f = new[0], g = old[1];
        const uint32_t t = old[0] + ((four)message)[i] + ((e & f) ^ (~e & g)) + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25));
        const uint32_t u = ((a & b) ^ (a & c) ^ (b & c)) + (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22));
        new = (four){e, t + old[2], a, t + u};
        old = (four){g, f, c, b};
    }
    return (simde__m128i)new;
}

simde__m128i harness_sha256_early(simde__m128i a, simde__m128i b)
{
    const four w = (four)a, next = {w[1], w[2], w[3], ((four)b)[0]};
    return (simde__m128i)(w + (ROTATE(next, 7) ^ ROTATE(next, 18) ^ next >> 3));
}

simde__m128i harness_sha256_late(simde__m128i sums, simde__m128i before)
{
    four w = (four)sums;
    for (int i = 0; i < 4; i++) {
        const uint32_t back = i < 2 ? ((four)before)[i + 2] : w[i - 2];
        w[i] += ROTATE(back, 17) ^ ROTATE(back, 19) ^ back >> 10;
    }
    return (simde__m128i)w;
}
