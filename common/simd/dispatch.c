#include "common/simd/dispatch.h"

Simd simd_best(void) {
#if defined(__x86_64__)
    const int has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                         __builtin_cpu_supports("popcnt");
    return has_avx2 ? SIMD_AVX2 : SIMD_SSE2;
#elif defined(__aarch64__)
    return SIMD_NEON;
#else
    return SIMD_PLAIN;
#endif
}

const char *simd_name(Simd simd) {
    static const char *const names[] = {"off", "sse2", "avx2", "neon"};
    return names[simd];
}
