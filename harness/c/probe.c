/* Tries an emulator on the less common instructions of the x86 targets. Exits with 0 if it gives
 * what real CPUs give. Bochs 2.7 does not: it computes GF2P8AFFINEQB wrongly. */
#include <immintrin.h>
#include <stdint.h>

static volatile uint64_t odd = 0x9e3779b97f4a7c15;

__attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,avx512ifma,gfni,vpclmulqdq,sha")))
static uint64_t digest(void)
{
    uint64_t sum = 1, words[8];
    __m512i a = _mm512_setzero_si512();
    for (int round = 0; round < 64; round++) {
        for (int i = 0; i < 8; i++) words[i] = sum = (sum ^ sum >> 29) * odd;
        const __m512i b = _mm512_loadu_si512(words);
        a = _mm512_gf2p8affine_epi64_epi8(a, b, 0);
        a = _mm512_permutexvar_epi8(b, _mm512_clmulepi64_epi128(a, b, 0x10));
        a = _mm512_madd52hi_epu64(_mm512_madd52lo_epu64(b, a, b), a, b);
        a = _mm512_shldi_epi64(a, b, 13);
        const __m128i x = _mm512_castsi512_si128(a), y = _mm512_castsi512_si128(b);
        const __m128i schedule = _mm_sha256msg2_epu32(_mm_sha256msg1_epu32(x, y), y);
        a = _mm512_xor_si512(a, _mm512_broadcast_i32x4(_mm_sha256rnds2_epu32(x, y, schedule)));
        _mm512_storeu_si512(words, a);
        for (int i = 0; i < 8; i++) sum = sum * odd + words[i];
    }
    return sum;
}

int main(void) { return digest() != 0x1c08bb3ce2c6ef3a; }
