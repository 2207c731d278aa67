/* The emulated intrinsics that are not inlined. */
#include <immintrin.h>

typedef union {
    simde__m512i whole;
    simde__m128i block[4];
} blocks;

#define CLMUL(a, b, halves) \
    case halves: for (int i = 0; i < 4; i++) r.block[i] = simde_mm_clmulepi64_si128(a.block[i], b.block[i], halves); break

/* A block at a time, because SIMDe's own does not use the host's 128-bit instruction. */
simde__m512i harness_clmul(simde__m512i a, simde__m512i b, int halves)
{
    blocks x = {a}, y = {b}, r = {a};
    switch (halves & 0x11) {
        CLMUL(x, y, 0x00);
        CLMUL(x, y, 0x01);
        CLMUL(x, y, 0x10);
        CLMUL(x, y, 0x11);
    }
    return r.whole;
}

simde__m512i harness_affine(simde__m512i x, simde__m512i matrix, int constant)
{
    return simde_mm512_gf2p8affine_epi64_epi8(x, matrix, 0) ^ simde_mm512_set1_epi8((int8_t)constant);
}

simde__m128i harness_affine128(simde__m128i x, simde__m128i matrix, int constant)
{
    return simde_mm_gf2p8affine_epi64_epi8(x, matrix, 0) ^ simde_mm_set1_epi8((int8_t)constant);
}

#define FORWARD(ours, theirs) \
    simde__m512i harness_##ours(simde__m512i a, simde__m512i b) { return simde_mm512_##theirs(a, b); }

FORWARD(permute_bytes, permutexvar_epi8)
FORWARD(shuffle_bytes, shuffle_epi8)
FORWARD(interleave_low, unpacklo_epi8)
FORWARD(interleave_high, unpackhi_epi8)

simde__m512i harness_permute_words(simde__mmask8 keep, simde__m512i index, simde__m512i a)
{
    return simde_mm512_maskz_permutexvar_epi64(keep, index, a);
}
