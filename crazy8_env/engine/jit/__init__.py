"""What compiled code is built from: the compiler's settings and cache, bit sets and random numbers."""
