package org.pbshook.zone;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Date;
import java.util.TimeZone;

/** A zone in the only form that Java takes as its default. */
final class LegacyZone extends TimeZone {
    private static final long serialVersionUID = 1;

    private final transient LocalZone zone;

    LegacyZone(LocalZone zone) {
        this.zone = zone;
    }

    @Override
    public ZoneId toZoneId() {
        return zone.id();
    }

    @Override
    public String getID() {
        return zone.id().getId();
    }

    @Override
    public int getOffset(long millis) {
        return zone.at(Math.floorDiv(millis, 1000)).seconds() * 1000;
    }

    @Override
    public int getOffset(int era, int year, int month, int day, int weekday, int millis) {
        return getOffset(LocalDate.of(year, month + 1, day).toEpochDay() * 86_400_000 + millis - getRawOffset());
    }

    @Override
    public int getRawOffset() {
        return zone.id().getRules().getStandardOffset(Instant.now()).getTotalSeconds() * 1000;
    }

    @Override
    public void setRawOffset(int millis) {
        throw new UnsupportedOperationException("the zone comes from TZ");
    }

    @Override
    public boolean useDaylightTime() {
        return zone.id().getRules().nextTransition(Instant.now()) != null;
    }

    @Override
    public boolean inDaylightTime(Date date) {
        return zone.id().getRules().isDaylightSavings(Instant.ofEpochMilli(date.getTime()));
    }
}
