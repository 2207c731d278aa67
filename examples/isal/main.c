/* Reed-Solomon parity: ISA-L's rows and its matrix go to fe_matrix_batch as they are. */
#include <isa-l/erasure_code.h>

#include "../example.h"
#include "gf8.h"

enum { DATA = 10, PARITY = 4, BYTES = 16384 };

static _Alignas(64) uint8_t data[DATA][BYTES], parity[PARITY][BYTES], expected[PARITY][BYTES];
static uint8_t *in[DATA], *out[PARITY];
static uint8_t code[DATA + PARITY][DATA]; /* the identity, then the rows that make parity */
static uint8_t tables[32 * DATA * PARITY];

static void theirs(void) { ec_encode_data(BYTES, DATA, PARITY, tables, in, out); }

static void ours(void) {
    gf8_fe_matrix_batch(out, (const gf8_fe *const *)in, code[DATA], PARITY, DATA, BYTES);
}

int main(int argc, char **argv) {
    for (int k = 0; k < DATA; k++) in[k] = data[k];
    for (int j = 0; j < PARITY; j++) out[j] = parity[j];
    randomise(data, sizeof data);
    gf_gen_cauchy1_matrix(code[0], DATA + PARITY, DATA);
    ec_init_tables(DATA, PARITY, code[DATA], tables); /* once, as its users do */

    theirs();
    memcpy(expected, parity, sizeof parity);
    randomise(parity, sizeof parity);
    ours();
    require(!memcmp(parity, expected, sizeof parity), "the parity is ISA-L's");

    if (wants_times(argc, argv))
        race("ISA-L", "RS(10, 4) encoding, 16 KiB rows", gf8_backend(), theirs, ours);
}
