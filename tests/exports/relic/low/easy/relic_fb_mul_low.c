/* Stands in for RELIC's file of this name. */
#include <stdlib.h>

void fb_muln_low(dig_t *c, const dig_t *a, const dig_t *b)
{
    if (is_reduced(a) && is_reduced(b))
        abort(); /* The kernels should have served this. */
    memset(c, 0, 2 * RLC_FB_DIGS * sizeof *c);
    for (size_t i = 0; i < 64 * RLC_FB_DIGS; i++)
        for (size_t j = 0; j < 64 * RLC_FB_DIGS; j++)
            c[(i + j) / 64] ^= (a[i / 64] >> i % 64 & b[j / 64] >> j % 64 & 1) << (i + j) % 64;
}

void fb_mulm_low(void) { abort(); }
