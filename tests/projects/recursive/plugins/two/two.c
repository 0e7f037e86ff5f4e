const char *top(void);
const char *two(void) { return top(); }
