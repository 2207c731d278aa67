/* Stands in for what a back end uses of RELIC, built without CHECK. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <stddef.h>
#include <stdint.h>

typedef uint64_t dig_t;
#define RLC_FB_DIGS ((size_t)(FB_POLYN + 63) / 64)

enum { RLC_OK, RLC_ERR, ERR_NO_FIELD };
typedef struct {
    int code, thrown;
} ctx_t;
ctx_t *core_get(void);
#define RLC_THROW(error) (core_get()->code = RLC_ERR, core_get()->thrown = (error))

dig_t *fb_poly_get(void);

#endif
