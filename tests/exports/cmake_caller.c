/* Two libraries in one program: 0x57 * 0x83 in the field of AES, and (z^63)^2 in GF(2^64). */
#include <inttypes.h>
#include <stdio.h>

#include <m.h>
#include <test.h>

int main(void)
{
    test_fe a = {{0x57}}, b = {{0x83}};
    m_fe c = {{UINT64_C(1) << 63}};
    test_fe_mul(&a, &a, &b);
    m_fe_sqr(&c, &c);
    printf("%" PRIx64 " %" PRIx64 "\n", a.w[0], c.w[0]);
    return 0;
}
