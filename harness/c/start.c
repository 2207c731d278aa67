/* Where an emulator enters a program that has no C library. */
#include <stddef.h>
#include <stdint.h>

int harness_main(int argc, char **argv);

#ifndef __wasm__
/* The emulator stops here, does the work, and leaves the result in place of the first argument. */
__attribute__((noinline)) size_t harness_transfer(size_t file, const void *data, size_t size)
{
    __asm__ volatile("" : "+r"(file) : "r"(data), "r"(size) : "memory");
    return file;
}
#endif

#ifdef __wasm__
__attribute__((export_name("harness_start")))
#endif
int harness_start(int argc)
{
#ifdef __riscv
    __asm__ volatile(".option push\n.option norelax\nlla gp, __global_pointer$\n.option pop");
#endif
    return harness_main(argc, NULL);
}

/* The harness's own programs need these where the compiler has no library for the machine. */
#define SPARE __attribute__((weak, used))

static uint64_t divided(uint32_t a, uint32_t divisor)
{
    uint32_t quotient = 0, rest = 0;
    for (int i = 31; i >= 0; i--) {
        rest = rest << 1 | (a >> i & 1);
        if (rest >= divisor) rest -= divisor, quotient |= UINT32_C(1) << i;
    }
    return (uint64_t)rest << 32 | quotient;
}

static uint64_t shifted_left(uint64_t a, volatile int count)
{
    while (count--) a += a;
    return a;
}

#ifdef __arm__
SPARE uint32_t __aeabi_uidiv(uint32_t a, uint32_t b) { return (uint32_t)divided(a, b); }
SPARE uint64_t __aeabi_uidivmod(uint32_t a, uint32_t b) { return divided(a, b); }
SPARE uint64_t __aeabi_llsl(uint64_t a, int count) { return shifted_left(a, count); }
#else
SPARE uint32_t __udivsi3(uint32_t a, uint32_t b) { return (uint32_t)divided(a, b); }
SPARE uint32_t __umodsi3(uint32_t a, uint32_t b) { return (uint32_t)(divided(a, b) >> 32); }
SPARE uint64_t __ashldi3(uint64_t a, int count) { return shifted_left(a, count); }
SPARE uint32_t __mulsi3(uint32_t a, volatile uint32_t b)
{
    uint32_t sum = 0;
    for (; b; b >>= 1, a <<= 1) sum += b & 1 ? a : 0;
    return sum;
}
#endif
