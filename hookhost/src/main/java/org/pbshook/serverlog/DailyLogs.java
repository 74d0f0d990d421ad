package org.pbshook.serverlog;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A directory in which PBS writes one log for each day, named as in {@code 20270131}. */
public record DailyLogs(Path directory) {
    private static final Pattern DAY = Pattern.compile("[0-9]{8}");

    public static boolean isDay(String name) {
        return DAY.matcher(name).matches();
    }

    /** Includes gzipped logs. While a day has both files, gzip is still at work, so the plain file is taken. */
    public NavigableMap<String, Path> byDay() throws IOException {
        NavigableMap<String, Path> logs = new TreeMap<>();
        try (Stream<Path> files = Files.list(directory)) {
            files.sorted().forEach(file -> {
                String name = file.getFileName().toString();
                String day = name.endsWith(".gz") ? name.substring(0, name.lastIndexOf('.')) : name;
                if (isDay(day)) {
                    logs.putIfAbsent(day, file);
                }
            });
        }
        return logs;
    }

    /** The plain log that was written last. If the clock has been set back, that is not the latest day's. */
    public Optional<Path> current() throws IOException {
        return plainLogs()
                .max(Comparator.comparingLong((Path log) -> log.toFile().lastModified())
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** The first plain log of a later day. */
    Optional<Path> after(Path log) throws IOException {
        return plainLogs().filter(other -> other.compareTo(log) > 0).findFirst();
    }

    private Stream<Path> plainLogs() throws IOException {
        return byDay().values().stream().filter(log -> isDay(log.getFileName().toString()));
    }
}
