/* Reads "NAME IN_PLACE POLYNOMIAL A B" a line, in little-endian hex, and prints "THREW RESULT".
 * Every operand ends at a page that cannot be touched. The table of itrn is that of squaring. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "relic_fb_low.h"

#define N RLC_FB_DIGS
static ctx_t context;
static dig_t polynomial[N], table[16 * N][16][N];

ctx_t *core_get(void) { return &context; }
dig_t *fb_poly_get(void) { return polynomial; }

void fb_rdcn_low(dig_t *c, dig_t *a)
{
    for (size_t i = 128 * N - 1; i >= FB_POLYN; i--)
        if (a[i / 64] >> i % 64 & 1)
            for (size_t j = 0, k = i - FB_POLYN; j < FB_POLYN; j++, k++)
                a[k / 64] ^= (polynomial[j / 64] >> j % 64 & 1) << k % 64;
    memcpy(c, a, sizeof polynomial);
    c[N - 1] &= ~(dig_t)0 >> (64 * N - FB_POLYN);
}

static dig_t *guarded(size_t digits)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + page, page, PROT_NONE))
        abort();
    return (dig_t *)(start + page) - digits;
}

static void read_digits(dig_t *a)
{
    for (size_t i = 0; i < N * sizeof *a; i++)
        if (scanf("%2hhx", (unsigned char *)a + i) != 1)
            abort();
}

/* Only the images of single bits, so that code which indexes the table by its input goes wrong. */
static void fill_table(void)
{
    for (size_t i = 0; i < 16 * N; i++)
        for (dig_t value = 1; value < 16; value *= 2) {
            dig_t a[N] = {0};
            a[i / 16] = value << 4 * (i % 16);
            fb_sqrm_low(table[i][value], a);
        }
}

int main(void)
{
    dig_t *a = guarded(N), *b = guarded(N), *single = guarded(N), *twice = guarded(2 * N);
    char name[5];
    for (int in_place, filled = 0; scanf("%4s %d", name, &in_place) == 2;) {
        read_digits(polynomial), read_digits(a), read_digits(b);
        const size_t digits = strcmp(name, "muln") ? N : 2 * N;
        dig_t *c = digits > N ? twice : in_place ? a : single;
        if (c != a)
            memset(c, 0xff, digits * sizeof *c);
        if (!filled++)
            fill_table();
        context = (ctx_t){RLC_OK, 0};
        if (!strcmp(name, "muln")) fb_muln_low(c, a, b);
        if (!strcmp(name, "mulm")) fb_mulm_low(c, a, b);
        if (!strcmp(name, "sqrm")) fb_sqrm_low(c, a);
        if (!strcmp(name, "invn")) fb_invn_low(c, a);
        if (!strcmp(name, "srtn")) fb_srtn_low(c, a);
        if (!strcmp(name, "slvn")) fb_slvn_low(c, a);
        if (!strcmp(name, "itrn")) fb_itrn_low(c, a, table[0][0]);
        if (!strcmp(name, "trcn")) {
            const dig_t trace = fb_trcn_low(a);
            memset(c, 0, N * sizeof *c);
            c[0] = trace;
        }
        printf("%d ", context.code == RLC_ERR && context.thrown == ERR_NO_FIELD);
        for (size_t i = 0; i < digits * sizeof *c; i++)
            printf("%02x", ((unsigned char *)c)[i]);
        putchar('\n');
    }
    return 0;
}
