package org.pbshook.model;

import java.util.Optional;

/**
 * A job's id in its parts, such as {@code 7[2].head}. Any text parses, and prints as it was.
 *
 * @param sequence the leading digits; empty if the text is no job id
 * @param index what stands in the brackets: nothing for an array, and a number or a range for its subjobs
 * @param suffix the rest, such as {@code .head}; empty in a short id
 */
public record JobId(String sequence, Optional<String> index, String suffix) {
    public static JobId parse(String text) {
        int end = 0;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        int close = end > 0 && text.startsWith("[", end) ? text.indexOf(']', end) : -1;
        Optional<String> index = close < 0 ? Optional.empty() : Optional.of(text.substring(end + 1, close));
        return new JobId(text.substring(0, end), index, text.substring(close < 0 ? end : close + 1));
    }

    public boolean isValid() {
        return !sequence.isEmpty();
    }

    public boolean isArray() {
        return index.isPresent() && index.get().isEmpty();
    }

    /** Whether it names one subjob, or a range of them. */
    public boolean isSubjob() {
        return index.isPresent() && !index.get().isEmpty();
    }

    /** The server's name; empty in a short id. */
    public String server() {
        return suffix.startsWith(".") ? suffix.substring(1) : "";
    }

    public JobId withIndex(String other) {
        return new JobId(sequence, Optional.of(other), suffix);
    }

    /** A subjob's array. Any other job gives itself. */
    public JobId array() {
        return isSubjob() ? withIndex("") : this;
    }

    @Override
    public String toString() {
        return sequence + index.map(each -> "[" + each + "]").orElse("") + suffix;
    }
}
