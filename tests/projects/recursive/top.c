#include "config.h"
int base(void);
const char *top(void) { return base() ? ARGUMENTS : ""; }
