// Choosing among the builds of a kernel at run time.
//
// A file named *.simd.c is compiled once for each instruction set. It includes "simd.h" and
// defines each entry point as `int SIMD_NAME(cull)(const Box *box) {...}`; all else in it is
// static. Its header says `SIMD_DECLARE(int, cull, (const Box *box));` and callers write
// `SIMD_PICK(run->simd, cull)(box)`. Every build gives the same bits.
#pragma once

typedef enum { SIMD_PLAIN, SIMD_SSE2, SIMD_AVX2, SIMD_NEON } Simd;

// The widest set that this processor runs. Any set of its family before it runs too.
Simd simd_best(void);
const char *simd_name(Simd simd);

#if defined(__x86_64__)
#define SIMD_DECLARE(Result, name, parameters) \
    Result name##_plain parameters;            \
    Result name##_sse2 parameters;             \
    Result name##_avx2 parameters
#define SIMD_PICK(simd, name) \
    ((simd) == SIMD_AVX2 ? name##_avx2 : (simd) == SIMD_SSE2 ? name##_sse2 : name##_plain)
#elif defined(__aarch64__)
#define SIMD_DECLARE(Result, name, parameters) \
    Result name##_plain parameters;            \
    Result name##_neon parameters
#define SIMD_PICK(simd, name) ((simd) == SIMD_NEON ? name##_neon : name##_plain)
#else
#define SIMD_DECLARE(Result, name, parameters) Result name##_plain parameters
#define SIMD_PICK(simd, name) ((void)(simd), name##_plain)
#endif
