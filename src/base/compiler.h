/* compiler.h - what Skep asks of the compiler beyond C11.
 *
 * Skep is built with -fwrapv, so signed arithmetic wraps as Java's does, and with
 * -fno-strict-aliasing. It assumes a little-endian, 64-bit processor. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Aligned to 8 bytes only, so that it can lie anywhere in a row of aggregate states. */
typedef __int128 SkepInt128 __attribute__((aligned(8)));
typedef unsigned __int128 SkepUInt128 __attribute__((aligned(8)));

/* For a loop whose callers pass constants, so that each caller gets its own variant. */
#define SKEP_ALWAYS_INLINE inline __attribute__((always_inline))

/* SKEP_SIMD marks a plain C loop that is compiled once for each generation of x86-64; the loader
 * picks one at start-up. Code with intrinsics instead takes SKEP_AVX2 or SKEP_AVX512, stands
 * inside `#if SKEP_X86_DISPATCH` beside a plain version, and is chosen by skep_cpu_has_*(). */
#if defined(__x86_64__) && !defined(__clang__) && !defined(SKEP_BASELINE)
#define SKEP_X86_DISPATCH 1
#define SKEP_SIMD __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#define SKEP_AVX2 __attribute__((target("arch=x86-64-v3")))
#define SKEP_AVX512 __attribute__((target("arch=x86-64-v4")))

static inline bool skep_cpu_has_avx2(void)
{
    return __builtin_cpu_supports("x86-64-v3");
}

static inline bool skep_cpu_has_avx512(void)
{
    return __builtin_cpu_supports("x86-64-v4");
}
#else
#define SKEP_X86_DISPATCH 0
#define SKEP_SIMD
#endif

static inline size_t skep_round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

/* How many bits `value` needs; 0 for 0. */
static inline unsigned skep_bit_width(uint64_t value)
{
    return value == 0 ? 0 : 64 - (unsigned) __builtin_clzll(value);
}
