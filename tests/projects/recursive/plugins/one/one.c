const char *top(void);
const char *one(void) { return top(); }
