#include "/usr/share/duktape/duktape.c"
