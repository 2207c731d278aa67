#include "relic_core.h"

void fb_muln_low(dig_t *c, const dig_t *a, const dig_t *b);
void fb_mulm_low(dig_t *c, const dig_t *a, const dig_t *b);
void fb_sqrm_low(dig_t *c, const dig_t *a);
void fb_invn_low(dig_t *c, const dig_t *a);
void fb_srtn_low(dig_t *c, const dig_t *a);
void fb_slvn_low(dig_t *c, const dig_t *a);
void fb_itrn_low(dig_t *c, const dig_t *a, dig_t *t);
void fb_rdcn_low(dig_t *c, dig_t *a);
dig_t fb_trcn_low(const dig_t *a);
