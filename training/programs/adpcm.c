// Compresses synthetic audio to four bits a sample with adaptive delta coding.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SAMPLES 1024
#define STEPS 64

struct codec { int predicted, index; };

static int step_size[STEPS];
static int16_t pcm[SAMPLES], played[SAMPLES];
static uint8_t packed[SAMPLES / 2];

static int clamp(int v, int low, int high)
{
    return v < low ? low : v > high ? high : v;
}

static void make_steps(void)
{
    for (int i = 0, step = 8; i < STEPS; i++, step += step / 8)
        step_size[i] = step;
}

void synthesise(int16_t *out, uint32_t seed)
{
    uint32_t phase = 0, pitch = 300 + seed % 2000;
    for (int i = 0; i < SAMPLES; i++, phase += pitch) {
        int triangle = abs((int)(phase & 0xffff) - 32768) - 16384;
        seed = seed * 1664525u + 1;
        out[i] = (int16_t)(triangle * (SAMPLES - i) / SAMPLES + (int)(seed >> 23) - 256);
    }
}

static int16_t advance(struct codec *c, unsigned code)
{
    static const int8_t adjust[8] = {-1, -1, -1, 0, 1, 3, 5, 7};
    int delta = step_size[c->index] * (int)(2 * (code & 7) + 1) / 8;
    c->predicted = clamp(c->predicted + (code & 8 ? -delta : delta), INT16_MIN, INT16_MAX);
    c->index = clamp(c->index + adjust[code & 7], 0, STEPS - 1);
    return (int16_t)c->predicted;
}

static unsigned quantise(struct codec *c, int sample)
{
    int rest = abs(sample - c->predicted), step = step_size[c->index];
    unsigned code = sample < c->predicted ? 8 : 0;
    for (unsigned bit = 4; bit; bit >>= 1, step >>= 1)
        if (rest >= step) {
            code |= bit;
            rest -= step;
        }
    advance(c, code);
    return code;
}

void encode(struct codec *c, const int16_t *in, uint8_t *out, int n)
{
    for (int i = 0; i < n; i += 2) {
        unsigned low = quantise(c, in[i]);
        *out++ = (uint8_t)(low | quantise(c, in[i + 1]) << 4);
    }
}

void decode(struct codec *c, const uint8_t *in, int16_t *out, int n)
{
    for (; n > 0; n -= 2, in++) {
        *out++ = advance(c, *in & 15);
        *out++ = advance(c, *in >> 4);
    }
}

uint64_t noise_power(const int16_t *a, const int16_t *b, int n)
{
    uint64_t sum = 0;
    for (int i = 0; i < n; i++) {
        int64_t d = a[i] - b[i];
        sum += (uint64_t)(d * d);
    }
    return sum / (unsigned)n;
}

int main(int argc, char **argv)
{
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    struct codec sender = {0, 0}, receiver = {0, 0};
    uint64_t noise = 0;
    make_steps();
    for (int r = 0; r < 36 * scale; r++) {
        synthesise(pcm, (uint32_t)noise);
        encode(&sender, pcm, packed, SAMPLES);
        decode(&receiver, packed, played, SAMPLES);
        noise += noise_power(pcm, played, SAMPLES);
    }
    printf("noise %llu\nlevel %d\n", (unsigned long long)noise, receiver.predicted);
    return 0;
}
