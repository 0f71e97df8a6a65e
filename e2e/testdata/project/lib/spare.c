/* In the library, but in no program. */
int spare(int x) { return x * x; }
