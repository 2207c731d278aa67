/* Both sides of K-163 ECDH with no C library. Writes the two secrets and the stack that they took. */
#include "k163.h"

enum { PAINTED = 8192, PAINT = 0xa5, WRITE = 4, EXIT = 1 };

static __attribute__((naked)) void linux_call(int first, const void *second, size_t third, int number)
{
    __asm__("push {r7, lr}; mov r7, r3; svc 0; pop {r7, pc}");
}

static struct {
    uint8_t secrets[2][K163_FE_BYTES];
    uint16_t stack;
} result;
static const uint8_t keys[2][K163_SCALAR_BYTES] = {{[20] = 3}, {1, 2, 3, [20] = 4}};
static uint8_t point[K163_POINT_BYTES];

void _start(void)
{
    volatile uint8_t *bottom;
    __asm__("sub %0, sp, %1" : "=r"(bottom) : "i"(PAINTED));
    for (int i = 0; i < PAINTED; i++) bottom[i] = PAINT;
    for (int i = 0; i < 2; i++)
        k163_ecdh(result.secrets[i], keys[i], point, k163_public_key(point, keys[1 - i], i));
    for (result.stack = PAINTED; *bottom++ == PAINT;) result.stack--;
    linux_call(1, &result, sizeof result, WRITE);
    linux_call(0, 0, 0, EXIT);
}
