/* Exits with 0 if what each function leaves on the stack is the same for two private keys. */
#include <string.h>

#include "ecdh.h"

enum { DEPTH = 1 << 17 };
static uint8_t key[ECC_PRV_KEY_SIZE], peer[ECC_PUB_KEY_SIZE], out[ECC_PUB_KEY_SIZE];
static uint8_t residue[DEPTH], first[DEPTH];

static __attribute__((noinline)) void take_stack(void)
{
    uint8_t stack[DEPTH];
    __asm__ volatile("" : : "r"(stack) : "memory");
    memcpy(residue, stack, DEPTH);
    memset(stack, 0, DEPTH);
    __asm__ volatile("" : : "r"(stack) : "memory");
}

static int generate(void) { return ecdh_generate_keys(out, key); }
static int agree(void) { return ecdh_shared_secret(key, peer, out); }

static __attribute__((noinline)) int leak(void)
{
    volatile uint8_t copies[256];
    for (size_t i = 0; i < sizeof copies; i++)
        copies[i] = key[0];
    return 1;
}

/* The first round binds the C library's functions, which itself writes to the stack. */
static int differs(int (*function)(void))
{
    static volatile int round;
    for (round = 1; round <= 3; round++) {
        memcpy(first, residue, DEPTH);
        memset(key, 0x35 * round, sizeof key);
        take_stack();
        if (!function())
            return -1;
        take_stack();
    }
    return memcmp(first, residue, DEPTH) != 0;
}

int main(void)
{
    memset(key, 0x77, sizeof key);
    if (!ecdh_generate_keys(peer, key) || differs(leak) != 1)
        return 1;
    return differs(generate) ? 2 : differs(agree) ? 3 : 0;
}
