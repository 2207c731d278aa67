/* All that the generated code needs around it, to run with no C library and no system. */
#include <stddef.h>
#include <stdint.h>

/* Volatile, or a compiler would turn each loop into a call to its own function. */
typedef volatile uint8_t byte;
typedef uintptr_t word;

/* Takes a function and then its arguments, so that the emulator need know no calling convention. */
#ifndef __wasm__
word harness_call(const word *w)
{
#ifdef __riscv
    __asm__ volatile(".option push\n.option norelax\nlla gp, __global_pointer$\n.option pop");
#endif
    /* As many as a kernel may have: its result, 16 operands and n. */
#define SIX word, word, word, word, word, word
#define FROM(i) w[i], w[i + 1], w[i + 2], w[i + 3], w[i + 4], w[i + 5]
    return ((word (*)(SIX, SIX, SIX))w[0])(FROM(1), FROM(7), FROM(13));
}
#endif

void planted_branch(byte *secret) { if (secret[0] & 1) __asm__ volatile("nop"); }
void planted_index(byte *secret) { secret[1] = secret[secret[0]]; }

/* Compilers call these unasked. */
void *memset(void *to, int value, size_t n)
{
    for (size_t i = 0; i < n; i++)
        ((byte *)to)[i] = (uint8_t)value;
    return to;
}

void *memmove(void *to, const void *from, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        const size_t at = (word)to < (word)from ? i : n - 1 - i;
        ((byte *)to)[at] = ((const byte *)from)[at];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t n) { return memmove(to, from, n); }

#ifdef __arm__
#define ALIGNED_TO(k) \
    void __aeabi_memcpy##k(void *to, const void *from, size_t n) { memmove(to, from, n); } \
    void __aeabi_memmove##k(void *to, const void *from, size_t n) { memmove(to, from, n); } \
    void __aeabi_memset##k(void *to, size_t n, int value) { memset(to, value, n); } \
    void __aeabi_memclr##k(void *to, size_t n) { memset(to, 0, n); }
ALIGNED_TO() ALIGNED_TO(4) ALIGNED_TO(8)
#endif

/* Named by the check of the CPU, by libgcc's division and by a stack protector, but never run. */
unsigned long getauxval(unsigned long kind) { (void)kind; __builtin_trap(); }
int raise(int signal) { (void)signal; __builtin_trap(); }
void __stack_chk_fail(void) { __builtin_trap(); }
word __stack_chk_guard;
