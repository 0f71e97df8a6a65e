// Works out invoice due dates on a calendar with weekends and holidays.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { int year, month, day; } Date;

static bool is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int month_length(int year, int month) {
    switch (month) {
    case 2: return 28 + is_leap(year);
    case 4: case 6: case 9: case 11: return 30;
    default: return 31;
    }
}

// Day 0 is Monday 1 January of year 1.
int day_number(Date d) {
    int y = d.year - 1, n = y * 365 + y / 4 - y / 100 + y / 400;
    for (int m = 1; m < d.month; m++)
        n += month_length(d.year, m);
    return n + d.day - 1;
}

Date from_day_number(int n) {
    Date d = {n / 366 + 1, 1, 1};
    while (day_number((Date){d.year + 1, 1, 1}) <= n)
        d.year++;
    n -= day_number(d);
    while (n >= month_length(d.year, d.month))
        n -= month_length(d.year, d.month++);
    d.day += n;
    return d;
}

static Date add_months(Date d, int months) {
    int index = d.month - 1 + months;
    d.year += index / 12;
    d.month = index % 12 + 1;
    int last = month_length(d.year, d.month);
    if (d.day > last)
        d.day = last;
    return d;
}

static bool is_holiday(Date d, int weekday) {
    static const struct { int month, day; } fixed[] = {{1, 1}, {5, 1}, {12, 25}, {12, 26}};
    for (size_t i = 0; i < sizeof fixed / sizeof *fixed; i++)
        if (fixed[i].month == d.month && fixed[i].day == d.day)
            return true;
    return weekday == 0 && d.month == 8 && d.day > 24;
}

Date add_working_days(Date d, int days) {
    int weekday = day_number(d) % 7;
    while (days > 0) {
        if (++d.day > month_length(d.year, d.month))
            d = add_months((Date){d.year, d.month, 1}, 1);
        weekday = (weekday + 1) % 7;
        if (weekday < 5 && !is_holiday(d, weekday))
            days--;
    }
    return d;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    unsigned key = 1;
    long waited = 0;
    Date due = {2000, 1, 1};
    for (int i = 0; i < 4000 * scale; i++) {
        key = key * 69069u + (unsigned)due.day;
        int issued = 700000 + (int)(key >> 16);
        due = add_working_days(add_months(from_day_number(issued), i % 7), 3 + i % 15);
        waited += day_number(due) - issued;
    }
    printf("waited %ld\nlast %d-%02d-%02d\n", waited, due.year, due.month, due.day);
    return 0;
}
