/* What kernels need of CUDA's headers, so that ptxas is all that must be installed. */
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
struct uint3 { unsigned x, y, z; };
struct dim3 { unsigned x, y, z; };
#include <__clang_cuda_builtin_vars.h>
#ifdef PASSTUNE_LIBDEVICE
#define CUDA_VERSION 12000
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#include <__clang_cuda_libdevice_declares.h>
#define __nv_sqrtf __builtin_sqrtf /* rounded as by nvcc; through libdevice, clang only approximates it */
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
__device__ inline float atomicAdd(float *to, float value) { return __fAtomicAdd(to, value); }
__device__ inline int atomicAdd(int *to, int value) { return __iAtomicAdd(to, value); }
__device__ inline unsigned atomicAdd(unsigned *to, unsigned value) { return __uAtomicAdd(to, value); }
#endif
