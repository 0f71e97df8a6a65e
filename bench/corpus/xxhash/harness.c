#include "../harness.h"
#include <xxhash.h>

int main(void) {
  unsigned char *data = picture(256, 256, 4);
  XXH32_state_t *narrow = XXH32_createState();
  XXH64_state_t *wide = XXH64_createState();
  XXH3_state_t *third = XXH3_createState();
  EACH_ROUND for (size_t size = 0; size < 200000; size += size / 6 + 1) {
    XXH128_hash_t big = XXH3_128bits_withSeed(data, size, size % 3);
    uint64_t sums[] = {XXH32(data, size, 7), XXH64(data, size, 7), XXH3_64bits(data, size), XXH3_64bits_withSeed(data, size, 9),
                       XXH3_64bits_withSecret(data, size, data + 99, 192), big.low64, big.high64, XXH3_128bits(data, size).low64};
    XXH32_reset(narrow, 1);
    XXH64_reset(wide, 2);
    XXH3_64bits_reset_withSeed(third, size % 2);
    for (size_t at = 0, piece = 1; at + piece <= size; at += piece, piece += piece / 2 + 1) {
      XXH32_update(narrow, data + at, piece);
      XXH64_update(wide, data + at, piece);
      XXH3_64bits_update(third, data + at, piece);
    }
    printf("%08x %08x %llx %llx %llx\n", checksum(sums, sizeof sums), XXH32_digest(narrow), (unsigned long long)XXH64_digest(wide),
           (unsigned long long)XXH3_64bits_digest(third), (unsigned long long)XXH3_128bits_digest(third).high64);
  }
  XXH32_freeState(narrow);
  XXH64_freeState(wide);
  XXH3_freeState(third);
}
