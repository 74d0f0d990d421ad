package org.pbshook.fairshare;

import java.util.Locale;
import java.util.UUID;

/**
 * A change to usage.
 *
 * @param key a second adjustment with the same key is ignored
 * @param entity empty if the change concerns all entities
 */
public record Adjustment(String key, Kind kind, String entity, double amount, String who, String why) {
    public enum Kind {
        /** Adds to an entity's usage, which does not go below the floor. */
        ADD,
        SET,
        /** Decays every entity once, and starts a new period. */
        DECAY,
        /** Drops the entities that are not declared, and starts a new period. */
        TRIM,
        /** Adds what the scheduler wrote to a usage file at the moment that it was replaced. */
        CARRY;

        public boolean affectsAllEntities() {
            return this == DECAY || this == TRIM;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Adjustment {
        if (!Double.isFinite(amount)) {
            throw new IllegalArgumentException("usage must be a finite number, not " + amount);
        }
        if (kind == Kind.SET && amount < 0) {
            throw new IllegalArgumentException("usage cannot be negative: " + amount);
        }
    }

    /** A key for an adjustment that nobody will repeat. */
    public static String newKey() {
        return UUID.randomUUID().toString();
    }
}
