package org.pbshook.prime;

import java.time.LocalTime;

/** One day of the week's hours, with the scheduler's rules for keywords and odd times. */
record DayHours(Start prime, Start nonPrime) {
    static final DayHours UNSET = new DayHours(Start.UNSET, Start.UNSET);
    static final DayHours ALL_PRIME = new DayHours(Start.ALL, Start.NONE);

    enum Keyword {
        ALL,
        NONE,
        ABSENT
    }

    /** When a period starts. A keyword outranks the time, and outlives a later line that gives one. */
    record Start(Keyword keyword, int hour, int minute) {
        static final Start UNSET = new Start(Keyword.ABSENT, 0, 0);
        static final Start ALL = new Start(Keyword.ALL, -1, -1);
        static final Start NONE = new Start(Keyword.NONE, -1, -1);

        Start at(int hhmm) {
            return new Start(keyword, hhmm / 100, hhmm % 100);
        }

        int hhmm() {
            return hour * 100 + minute;
        }

        /** The first minute of the day that is not before this start. The scheduler takes times such as 0675. */
        int minuteOfDay() {
            return hour * 60 + Math.min(minute, 60);
        }
    }

    /** {@code all all} and {@code none none} both mean all prime. */
    DayHours withNonPrime(Start start) {
        if (start.equals(Start.ALL) && prime.keyword() == Keyword.ALL) {
            return this;
        }
        return start.equals(Start.NONE) && prime.keyword() == Keyword.NONE
                ? new DayHours(Start.ALL, nonPrime)
                : new DayHours(prime, start);
    }

    /** The scheduler's test for a day that has no line, which some lines pass too. */
    boolean looksUnset() {
        int keyword = prime.keyword() == Keyword.ABSENT ? 0 : 1;
        return keyword + prime.hour() + prime.minute() + nonPrime.hour() + nonPrime.minute() == 0;
    }

    boolean isPrime(LocalTime time) {
        if (prime.keyword() == Keyword.ALL) {
            return true;
        }
        if (nonPrime.keyword() == Keyword.ALL || prime.keyword() == Keyword.NONE) {
            return false;
        }
        if (nonPrime.keyword() == Keyword.NONE) {
            return true;
        }
        int now = time.getHour() * 100 + time.getMinute();
        boolean started = prime.hhmm() <= now;
        boolean ended = nonPrime.hhmm() <= now;
        return nonPrime.hhmm() < prime.hhmm() ? started || !ended : started && !ended;
    }
}
