/* Stands in for the compiler's header when a target is emulated: SIMDe, on whatever the host has. */
#ifdef HARNESS_IMMINTRIN_H
#include_next <immintrin.h> /* SIMDe is asking for the real one */
#else
#define HARNESS_IMMINTRIN_H
#pragma GCC system_header
#ifdef __SSE2__
#include <emmintrin.h>
#endif
#ifndef __AVX__
#define __m128bh harness_m128bh /* SIMDe 0.7.4 and Clang disagree on this type */
#endif
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/clmul.h>
#include <simde/x86/gfni.h>

typedef uint64_t harness_u128 __attribute__((vector_size(16)));
typedef uint64_t harness_u256 __attribute__((vector_size(32)));
typedef uint64_t harness_u512 __attribute__((vector_size(64)));
typedef int64_t harness_i512 __attribute__((vector_size(64)));

/* As operators these compile many times faster than SIMDe's inlined functions. */
#define HARNESS_OP(a, op, b) ((simde__m512i)((harness_u512)(a) op (harness_u512)(b)))
#undef _mm512_xor_si512
#undef _mm512_and_si512
#undef _mm512_or_si512
#undef _mm512_sub_epi64
#undef _mm512_slli_epi64
#undef _mm512_srli_epi64
#undef _mm512_srai_epi64
#undef _mm512_loadu_si512
#undef _mm512_storeu_si512
#undef _mm512_set_epi64
#undef _mm512_set1_epi64
#define _mm512_xor_si512(a, b) HARNESS_OP(a, ^, b)
#define _mm512_and_si512(a, b) HARNESS_OP(a, &, b)
#define _mm512_or_si512(a, b) HARNESS_OP(a, |, b)
#define _mm512_sub_epi64(a, b) HARNESS_OP(a, -, b)
#define _mm512_slli_epi64(a, n) ((simde__m512i)((harness_u512)(a) << (n)))
#define _mm512_srli_epi64(a, n) ((simde__m512i)((harness_u512)(a) >> (n)))
#define _mm512_srai_epi64(a, n) ((simde__m512i)((harness_i512)(a) >> (n)))
typedef simde__m512i harness_unaligned __attribute__((aligned(1), may_alias));
#define _mm512_loadu_si512(p) (*(const harness_unaligned *)(p))
#define _mm512_storeu_si512(p, a) (*(harness_unaligned *)(p) = (a))
#define _mm512_set_epi64(h, g, f, e, d, c, b, a) ((simde__m512i){a, b, c, d, e, f, g, h})
#define _mm512_set1_epi64(a) ((simde__m512i)((harness_u512){0} + (uint64_t)(a)))
#if HEDLEY_HAS_BUILTIN(__builtin_shufflevector)
#undef _mm512_unpacklo_epi64
#undef _mm512_unpackhi_epi64
#define _mm512_unpacklo_epi64(a, b) __builtin_shufflevector(a, b, 0, 8, 2, 10, 4, 12, 6, 14)
#define _mm512_unpackhi_epi64(a, b) __builtin_shufflevector(a, b, 1, 9, 3, 11, 5, 13, 7, 15)
#endif

typedef uint32_t harness_halves __attribute__((vector_size(64)));
#define HARNESS_OP32(a, op, b) ((simde__m512i)((harness_halves)(a) op (harness_halves)(b)))
#undef _mm512_add_epi64
#undef _mm512_add_epi32
#undef _mm512_sub_epi32
#define _mm512_add_epi64(a, b) HARNESS_OP(a, +, b)
#define _mm512_add_epi32(a, b) HARNESS_OP32(a, +, b)
#define _mm512_sub_epi32(a, b) HARNESS_OP32(a, -, b)

/* SIMDe 0.7.4 lacks these. */
typedef uint32_t harness_eight_halves __attribute__((vector_size(32)));
#undef _mm512_cvtepu32_epi64
#define _mm512_cvtepu32_epi64(a) ((simde__m512i)__builtin_convertvector((harness_eight_halves)(a), harness_u512))
simde__m512i harness_madd52(simde__m512i sum, simde__m512i a, simde__m512i b, int shift);
#undef _mm512_madd52lo_epu64
#undef _mm512_madd52hi_epu64
#define _mm512_madd52lo_epu64(sum, a, b) harness_madd52(sum, a, b, 0)
#define _mm512_madd52hi_epu64(sum, a, b) harness_madd52(sum, a, b, 52)
#undef _mm_sha256rnds2_epu32
#undef _mm_sha256msg1_epu32
#undef _mm_sha256msg2_epu32
#define _mm_sha256rnds2_epu32 harness_sha256_rounds
#define _mm_sha256msg1_epu32 harness_sha256_early
#define _mm_sha256msg2_epu32 harness_sha256_late
simde__m128i harness_sha256_rounds(simde__m128i cdgh, simde__m128i abef, simde__m128i message);
simde__m128i harness_sha256_early(simde__m128i a, simde__m128i b);
simde__m128i harness_sha256_late(simde__m128i sums, simde__m128i before);
#undef _mm_shldi_epi64
#undef _mm256_shldi_epi64
#undef _mm512_shldi_epi64
#define _mm_shldi_epi64(a, b, n) ((simde__m128i)((harness_u128)(a) << (n) | (harness_u128)(b) >> 1 >> (63 - (n))))
#define _mm256_shldi_epi64(a, b, n) ((simde__m256i)((harness_u256)(a) << (n) | (harness_u256)(b) >> 1 >> (63 - (n))))
#define _mm512_shldi_epi64(a, b, n) ((simde__m512i)((harness_u512)(a) << (n) | (harness_u512)(b) >> 1 >> (63 - (n))))
#undef _mm512_alignr_epi8
#define HARNESS_HALF(a, i) ((union { simde__m512i whole; simde__m256i halves[2]; }){a}.halves[i])
#define HARNESS_ALIGN(a, b, n, i) simde_mm256_alignr_epi8(HARNESS_HALF(a, i), HARNESS_HALF(b, i), n)
#define _mm512_alignr_epi8(a, b, n) \
    ((union { simde__m256i halves[2]; simde__m512i whole; }){{HARNESS_ALIGN(a, b, n, 0), HARNESS_ALIGN(a, b, n, 1)}}.whole)

/* These are long when inlined, so slow.c compiles them once. */
simde__m512i harness_clmul(simde__m512i a, simde__m512i b, int which);
simde__m512i harness_affine(simde__m512i x, simde__m512i matrix, int constant);
simde__m128i harness_affine128(simde__m128i x, simde__m128i matrix, int constant);
simde__m512i harness_permute_bytes(simde__m512i index, simde__m512i a);
simde__m512i harness_shuffle_bytes(simde__m512i a, simde__m512i index);
simde__m512i harness_interleave_low(simde__m512i a, simde__m512i b);
simde__m512i harness_interleave_high(simde__m512i a, simde__m512i b);
simde__m512i harness_permute_words(simde__mmask8 keep, simde__m512i index, simde__m512i a);
simde__m256i harness_clmul256(simde__m256i a, simde__m256i b, int which);
simde__m512i harness_multiply_halves(simde__m512i a, simde__m512i b);
simde__m512i harness_least_halves(simde__m512i a, simde__m512i b);
simde__m512i harness_blend_halves(simde__mmask16 second, simde__m512i a, simde__m512i b);
#undef _mm512_mul_epu32
#undef _mm512_min_epu32
#undef _mm512_mask_blend_epi32
#define _mm512_mul_epu32 harness_multiply_halves
#define _mm512_min_epu32 harness_least_halves
#define _mm512_mask_blend_epi32 harness_blend_halves
#undef _mm256_clmulepi64_epi128
#define _mm256_clmulepi64_epi128 harness_clmul256
#undef _mm512_clmulepi64_epi128
#undef _mm512_gf2p8affine_epi64_epi8
#undef _mm_gf2p8affine_epi64_epi8
#undef _mm512_permutexvar_epi8
#undef _mm512_shuffle_epi8
#undef _mm512_unpacklo_epi8
#undef _mm512_unpackhi_epi8
#undef _mm512_maskz_permutexvar_epi64
#define _mm512_clmulepi64_epi128 harness_clmul
#define _mm512_gf2p8affine_epi64_epi8 harness_affine
#define _mm_gf2p8affine_epi64_epi8 harness_affine128
#define _mm512_permutexvar_epi8 harness_permute_bytes
#define _mm512_shuffle_epi8 harness_shuffle_bytes
#define _mm512_unpacklo_epi8 harness_interleave_low
#define _mm512_unpackhi_epi8 harness_interleave_high
#define _mm512_maskz_permutexvar_epi64 harness_permute_words
#endif
