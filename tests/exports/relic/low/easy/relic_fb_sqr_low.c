/* Stands in for RELIC's file of this name. */
#include <stdlib.h>

void fb_sqrm_low(void) { abort(); }
