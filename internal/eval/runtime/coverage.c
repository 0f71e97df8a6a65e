/* Shows which functions the workloads execute: each sets its own byte of
 * passtune_entered. BYTES is a multiple of any page size. */

__attribute__((aligned(65536))) volatile char passtune_entered[BYTES];

__attribute__((constructor(101))) static void share_marks(void) {
  long file = open_trace(BYTES);
  if (file < 0)
    return;
  /* Resolvers and earlier constructors may have run tuned code already. */
  for (long i = 0; i < BYTES; i++)
    if (passtune_entered[i])
      syscall(SYS_pwrite64, file, passtune_entered + i, 1L, i);
  map_trace(file, passtune_entered, BYTES);
}
