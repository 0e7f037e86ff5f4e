#include "made.h"
int base(void) { return MADE; }
