/* Loads a file of PTX, and runs its kernel work(a, b, c, n) on an n by n grid. Prints the sums of
 * c's rows, and the kernel's best time. It needs NVIDIA's driver, and nothing else of CUDA.
 *
 *   cc -O2 host.c -o host && ./host kernels.ptx [N]
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *driver;

static void check(const char *name, int status) {
  if (status != 0) {
    fprintf(stderr, "%s fails with CUDA error %d\n", name, status);
    exit(1);
  }
}

#define CALL(name, parameters, ...) check(#name, ((int(*) parameters)dlsym(driver, #name))(__VA_ARGS__))
typedef unsigned long long device_pointer;

int main(int argc, char **argv) {
  if (argc < 2 || !(driver = dlopen("libcuda.so.1", RTLD_NOW))) {
    fputs(argc < 2 ? "usage: host FILE.ptx [N]\n" : "NVIDIA's driver is not installed\n", stderr);
    return 1;
  }
  int n = argc > 2 ? atoi(argv[2]) : 2048, device;
  size_t bytes = sizeof(float) * n * n;
  void *context, *module, *kernel, *began, *ended;
  CALL(cuInit, (unsigned), 0);
  CALL(cuDeviceGet, (int *, int), &device, 0);
  CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, device);
  CALL(cuCtxSetCurrent, (void *), context);
  CALL(cuModuleLoad, (void **, const char *), &module, argv[1]);
  CALL(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, "work");
  CALL(cuEventCreate, (void **, unsigned), &began, 0);
  CALL(cuEventCreate, (void **, unsigned), &ended, 0);

  float *values = malloc(bytes), best = 1e30f;
  device_pointer matrices[3];
  for (unsigned m = 0, state = 1; m < 3; m++) {
    for (size_t i = 0; i < (size_t)n * n; i++)
      values[i] = ((state = state * 1664525 + 1013904223) >> 8) / 16777216.0f;
    CALL(cuMemAlloc_v2, (device_pointer *, size_t), &matrices[m], bytes);
    CALL(cuMemcpyHtoD_v2, (device_pointer, const void *, size_t), matrices[m], values, bytes);
  }
  for (int round = 0; round < 8; round++) {
    void *arguments[] = {&matrices[0], &matrices[1], &matrices[2], &n};
    float milliseconds;
    CALL(cuEventRecord, (void *, void *), began, 0);
    CALL(cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **),
         kernel, (n + 31) / 32, (n + 7) / 8, 1, 32, 8, 1, 0, 0, arguments, 0);
    CALL(cuEventRecord, (void *, void *), ended, 0);
    CALL(cuEventSynchronize, (void *), ended);
    CALL(cuEventElapsedTime, (float *, void *, void *), &milliseconds, began, ended);
    best = milliseconds < best ? milliseconds : best;
  }
  CALL(cuMemcpyDtoH_v2, (void *, device_pointer, size_t), values, matrices[2], bytes);
  for (int row = 0; row < n; row++) {
    double sum = 0;
    for (int column = 0; column < n; column++)
      sum += values[(size_t)row * n + column] * (1 + column % 7);
    printf("%.9g\n", sum);
  }
  printf("kernel %.5f ms\n", best);
}
