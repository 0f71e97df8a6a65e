#include "../board.h"
int nmea_byte(char);
uint8_t nmea_log(char *);

int main(void) {
  static const char *const forms[] = {"GPGGA,1#2#3#.00,4#1#.####,N,01#3#.####,W,1,0#,0.9,###.#,M,46.9,M,,", "GPRMC,0#4#5#,A,3#0#.###,S,15#2#.###,E,0#.##,084.4,230394,,",
                                      "GPGSV,2,1,08,0#,40,0##,46,0#,17,30#,41,12,07,344,3#", "GNGGA,2#0#1#,,,,,0,00,,-##.#,M,,,,"};
  for (int sentence = 1; sentence <= 60; sentence++) {
    char line[96];
    uint8_t sum = sentence % 13 == 0;
    nmea_byte('$');
    for (const char *form = forms[sentence % 4]; *form; form++) {
      char c = *form == '#' ? '0' + (noise() & 7) : *form;
      sum ^= c, nmea_byte(c);
    }
    nmea_byte('*'), nmea_byte("0123456789ABCDEF"[sum >> 4]);
    if (nmea_byte("0123456789ABCDEF"[sum & 15]))
      note_bytes((uint8_t *)line, nmea_log(line));
    if (nmea_byte('\n'), sentence % 20 == 0)
      show();
  }
}
