/* POLYVAL is Horner's rule in Montgomery's form. On a little-endian CPU, its blocks are elements. */
#include "../example.h"
#include "polyval.h"

/* The worked example of RFC 8452, appendix A. */
#define H "25629347589242761d31f826ba4b757b"
#define X1 "4f4f95668c83dfb6401762bb2d01a262"
#define X2 "d1a24ddd2721d006bbe45f20d3c9f362"
#define RESULT "f7a3b47b846119fae5b7866cf5e5b77e"

/* The bytes go to memory in the order in which the RFC prints them. */
static polyval_fe block(const char *hex) {
    polyval_fe element;
    for (int i = 0; i < 16; i++) sscanf(hex + 2 * i, "%2hhx", (unsigned char *)&element + i);
    return element;
}

int main(void) {
    polyval_fe h = block(H), message[] = {block(X1), block(X2)}, expected = block(RESULT);
    polyval_fe hash = {{0}};
    polyval_fe_horner(&hash, message, &h, 2);
    require(!memcmp(&hash, &expected, 16), "the hash is RFC 8452's");
}
