/* A region's multiply-add in GF(2^16): gf-complete's uint16_t arrays go to fe_axpy_batch. */
#include <gf_complete.h>

#include "../example.h"
#include "gf16.h"

enum { N = 8192 };

static _Alignas(64) uint16_t source[N], sum[N], before[N], expected[N];
static uint16_t factor = 0xb7e1;
static gf_t field;

static void theirs(void) {
    field.multiply_region.w32(&field, source, sum, factor, sizeof sum, /* add */ 1);
}

static void ours(void) { gf16_fe_axpy_batch(sum, source, &factor, N); }

int main(int argc, char **argv) {
    require(gf_init_easy(&field, 16), "gf-complete has GF(2^16)");
    randomise(source, sizeof source);
    randomise(before, sizeof before);

    memcpy(sum, before, sizeof sum);
    theirs();
    memcpy(expected, sum, sizeof sum);
    memcpy(sum, before, sizeof sum);
    ours();
    require(!memcmp(sum, expected, sizeof sum), "the region is gf-complete's");

    if (wants_times(argc, argv))
        race("gf-complete", "Region multiply-add in GF(2^16), 16 KiB", gf16_backend(), theirs, ours);
    gf_free(&field, 0);
}
