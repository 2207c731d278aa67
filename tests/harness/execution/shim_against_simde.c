/* Each intrinsic that the shim replaces, against SIMDe's own on random operands. */
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAME(type, name, ...)                                                 \
    do {                                                                      \
        const type ours = _##name(__VA_ARGS__), theirs = simde_##name(__VA_ARGS__); \
        if (memcmp(&ours, &theirs, sizeof ours)) puts(#name);                 \
    } while (0)

int main(void)
{
    for (int round = 0; round < 100; round++) {
        union { unsigned char bytes[128]; __m512i wide[2]; __m128i narrow[8]; } in, out;
        for (size_t i = 0; i < sizeof in; i++) in.bytes[i] = (unsigned char)rand();
        const __m512i a = in.wide[0], b = in.wide[1];
        SAME(__m512i, mm512_clmulepi64_epi128, a, b, 0x00);
        SAME(__m512i, mm512_clmulepi64_epi128, a, b, 0x01);
        SAME(__m512i, mm512_clmulepi64_epi128, a, b, 0x10);
        SAME(__m512i, mm512_clmulepi64_epi128, a, b, 0x11);
        SAME(__m512i, mm512_gf2p8affine_epi64_epi8, a, b, 0x63);
        SAME(__m128i, mm_gf2p8affine_epi64_epi8, in.narrow[0], in.narrow[1], 0x63);
        SAME(__m512i, mm512_xor_si512, a, b);
        SAME(__m512i, mm512_and_si512, a, b);
        SAME(__m512i, mm512_or_si512, a, b);
        SAME(__m512i, mm512_set1_epi64, -round);
        SAME(__m512i, mm512_sub_epi64, a, b);
        SAME(__m512i, mm512_slli_epi64, a, 13);
        SAME(__m512i, mm512_srli_epi64, a, 13);
        SAME(__m512i, mm512_unpacklo_epi64, a, b);
        SAME(__m512i, mm512_unpackhi_epi64, a, b);
        SAME(__m512i, mm512_loadu_si512, in.bytes + 1);
        SAME(__m512i, mm512_set_epi64, 1, 2, 3, 4, 5, 6, 7, round);
        out.wide[0] = _mm512_alignr_epi8(a, b, 8);
        for (int i = 0; i < 4; i++) out.narrow[4 + i] = _mm_alignr_epi8(in.narrow[i], in.narrow[4 + i], 8);
        if (memcmp(out.bytes, out.bytes + 64, 64)) puts("mm512_alignr_epi8");
    }
    puts("done");
    return 0;
}
