/* Two fields in one unit. It is compiled as C and as C++, and the two are linked together. */
#define HELPER the caller has these names
#define LOCAL for itself
static const int opaque = 0, gf_mul = 0, u128 = 0;

#include "babybear4.h"
#include "ghash.h"
#include "ghash.h"

#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
#define UNIT(name) name##_in_cpp
extern "C" {
#else
#define UNIT(name) name
#endif

int works_in_cpp(void);

void UNIT(products)(ghash_fe *r, const ghash_fe *a, babybear4_fe *s, const babybear4_fe *b)
{
    ghash_fe_mul(r, r, a);
    ghash_fe_mul(r, r, a);
    babybear4_fe_mul(s, s, b);
    babybear4_fe_mul(s, s, b);
}

static uint32_t held(uint64_t c) { return (uint32_t)((c << 32) % 0x78000001); }

/* Test case 2 of GCM's specification, and Plonky3's coefficients. */
int UNIT(works)(void)
{
    const char *key = "\x66\xe9\x4b\xd4\xef\x8a\x2c\x3b\x88\x4c\xfa\x59\xca\x34\x2b\x2e";
    const char *tag = "\xf3\x8c\xbb\x1a\xd6\x92\x23\xdc\xc3\x45\x7a\xe5\xb6\xb0\xf8\x85";
    char text[32] = "\x03\x88\xda\xce\x60\xb6\xa3\x92\xf3\x28\xc2\xb9\x71\xb2\xfe\x78";
    text[31] = '\x80';
    ghash_fe hash = {{0}};
    ghash_fe_horner(&hash, (const ghash_fe *)text, (const ghash_fe *)key, 2);

    babybear4_fe a = {{held(1), held(2), 0, 0}}, b = {{held(2), held(4), 0, 0}};
    const babybear4_fe three = {{held(3), 0, 0, 0}};
    babybear4_fold(&a, &a, &three, &b, 1);
    babybear4_fe_mul(&a, &a, &three);
    return !memcmp(&hash, tag, 16) && a.w[0] == held(12) && a.w[1] == held(24) + opaque + gf_mul + u128;
}

#ifdef __cplusplus
}
#else
int main(void)
{
    printf("%s %s", ghash_backend(), babybear4_backend());
    return !(works() && works_in_cpp());
}
#endif
