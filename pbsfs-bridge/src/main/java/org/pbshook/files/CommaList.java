package org.pbshook.files;

import java.util.List;
import java.util.stream.Stream;

/** A list as PBS writes one in its files and attributes: {@code ncpus, mem}. */
public final class CommaList {
    private CommaList() {}

    /** The items without their blanks. Empty items are left out. */
    public static List<String> split(String list) {
        return Stream.of(list.split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }
}
