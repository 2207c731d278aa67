#include "relic_core.h"
