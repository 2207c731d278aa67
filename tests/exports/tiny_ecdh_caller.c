/* Prints the sizes. Then reads "g|s PRIVATE PEER" a line, in hex, and prints "OK PRIVATE OUTPUT";
 * "i" is "s" with the output over the peer's key. Every buffer is at an odd address. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ecdh.h"

static uint8_t *read_bytes(size_t length)
{
    uint8_t *bytes = (uint8_t *)malloc(length + 1) + 1;
    for (size_t i = 0; i < length; i++)
        if (scanf("%2hhx", bytes + i) != 1)
            abort();
    return bytes;
}

static void print_bytes(const uint8_t *bytes, size_t length)
{
    putchar(' ');
    for (size_t i = 0; i < length; i++)
        printf("%02x", bytes[i]);
}

int main(void)
{
    printf("%d %d %d %d\n", ECC_CURVE, CURVE_DEGREE, ECC_PRV_KEY_SIZE, ECC_PUB_KEY_SIZE);
    uint8_t *spare = (uint8_t *)malloc(ECC_PUB_KEY_SIZE + 1) + 1;
    for (char what; scanf(" %c", &what) == 1;) {
        uint8_t *key = read_bytes(ECC_PRV_KEY_SIZE), *peer = read_bytes(ECC_PUB_KEY_SIZE);
        uint8_t *out = what == 'i' ? peer : memset(spare, 0xff, ECC_PUB_KEY_SIZE);
        printf("%d", what == 'g' ? ecdh_generate_keys(out, key) : ecdh_shared_secret(key, peer, out));
        print_bytes(key, ECC_PRV_KEY_SIZE);
        print_bytes(out, ECC_PUB_KEY_SIZE);
        putchar('\n');
        free(key - 1), free(peer - 1);
    }
    free(spare - 1);
    return 0;
}
