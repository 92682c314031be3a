/* Latency and throughput of floating-point and vector instructions. */
#include "instruction.h"

/* Every bit of its mantissa is in use, and no chain of any length takes a value out of range. */
#define NEAR_ONE 1.0000000000123457

#define ROW(name, about, sets, type, text, first, constant, model) \
    INSTRUCTION(name, about, sets, type, "x", "", text, first, constant, model, BC_NEEDS(""))

#define X_K(mnemonic) mnemonic " " K "," X
#define X_X_K(mnemonic) mnemonic " " K "," X "," X
#define X_K_K(mnemonic) mnemonic " " K "," K "," X

#define WORDS _mm_set_epi32(0x0f0e0d0c, 0x0b0a0908, 0x07060504, 0x03020100)
#define SHUFFLE _mm_set_epi32(0x0f000e0d, 0x0c0b0a09, 0x08070605, 0x04030201)

/* Scalars are held in vectors: GCC keeps a lone double in a general register across the loop.
 * From below, square roots settle on the number just under 1, for which no core has a short cut. */

/* clang-format off */
/*  name, what it is, needs, type, assembly,
 *      first x, k, in C */
ROW(addsd, "addsd xmm, xmm", "sse2", __m128d, X_K("addsd"),
        _mm_set_sd(0.5), _mm_set_sd(NEAR_ONE), _mm_add_sd(x, k));
ROW(mulsd, "mulsd xmm, xmm", "sse2", __m128d, X_K("mulsd"),
        _mm_set_sd(0.7), _mm_set_sd(NEAR_ONE), _mm_mul_sd(x, k));
ROW(divsd, "divsd xmm, xmm", "sse2", __m128d, X_K("divsd"),
        _mm_set_sd(0.7), _mm_set_sd(NEAR_ONE), _mm_div_sd(x, k));
ROW(sqrtsd, "sqrtsd xmm, xmm", "sse2", __m128d, "sqrtsd " X "," X,
        _mm_set_sd(0.7), _mm_setzero_pd(), _mm_sqrt_sd(x, x));
ROW(pmulld, "pmulld xmm, xmm", "sse4.1", __m128i, X_K("pmulld"),
        WORDS, _mm_set1_epi32(7), _mm_mullo_epi32(x, k));
ROW(pshufb, "pshufb xmm, xmm", "ssse3", __m128i, X_K("pshufb"),
        WORDS, SHUFFLE, _mm_shuffle_epi8(x, k));
ROW(aesenc, "aesenc xmm, xmm", "aes", __m128i, X_K("aesenc"),
        WORDS, SHUFFLE, _mm_aesenc_si128(x, k));

ROW(vaddps_ymm, "vaddps ymm, ymm, ymm", "avx", __m256, X_X_K("vaddps"),
        _mm256_set1_ps(0.5F), _mm256_set1_ps(1.1F), x + k);
ROW(vmulpd_ymm, "vmulpd ymm, ymm, ymm", "avx", __m256d, X_X_K("vmulpd"),
        _mm256_set1_pd(0.7), _mm256_set1_pd(NEAR_ONE), x * k);
ROW(vpaddd_ymm, "vpaddd ymm, ymm, ymm", "avx2", __m256i, X_X_K("vpaddd"),
        _mm256_set1_epi32(1), _mm256_set1_epi32(7), _mm256_add_epi32(x, k));
ROW(vfmadd231pd_ymm, "vfmadd231pd ymm, ymm, ymm", "avx,fma", __m256d, X_K_K("vfmadd231pd"),
        _mm256_set1_pd(0.7), _mm256_set1_pd(NEAR_ONE), _mm256_fmadd_pd(k, k, x));

ROW(vaddps_zmm, "vaddps zmm, zmm, zmm", "avx512f", __m512, X_X_K("vaddps"),
        _mm512_set1_ps(0.5F), _mm512_set1_ps(1.1F), x + k);
ROW(vmulpd_zmm, "vmulpd zmm, zmm, zmm", "avx512f", __m512d, X_X_K("vmulpd"),
        _mm512_set1_pd(0.7), _mm512_set1_pd(NEAR_ONE), x * k);
ROW(vpaddd_zmm, "vpaddd zmm, zmm, zmm", "avx512f", __m512i, X_X_K("vpaddd"),
        _mm512_set1_epi32(1), _mm512_set1_epi32(7), _mm512_add_epi32(x, k));
ROW(vfmadd231pd_zmm, "vfmadd231pd zmm, zmm, zmm", "avx512f", __m512d, X_K_K("vfmadd231pd"),
        _mm512_set1_pd(0.7), _mm512_set1_pd(NEAR_ONE), _mm512_fmadd_pd(k, k, x));
ROW(vpermd_zmm, "vpermd zmm, zmm, zmm", "avx512f", __m512i, "vpermd " X "," K "," X,
        _mm512_broadcast_i32x4(WORDS), _mm512_set1_epi32(7), _mm512_permutexvar_epi32(k, x));
/* clang-format on */
