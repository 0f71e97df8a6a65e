/* A finite impulse response filter. in holds taps - 1 samples of history first. */
void fir(const float *in, float *out, int count, const float *coefficients, int taps) {
  for (int i = 0; i < count; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += coefficients[k] * in[i + k];
    out[i] = sum;
  }
}
