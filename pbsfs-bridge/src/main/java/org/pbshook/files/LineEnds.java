package org.pbshook.files;

/** The scheduler ends a line only at a line feed, so a file with CR line ends is one line to it. */
public final class LineEnds {
    public static final String CAUSE =
            "a carriage return (CR) does not end a line for PBS, which takes the lines after it for part of this one";

    private LineEnds() {}

    /** Whether a line, as the scheduler sees it, looks like several lines to its author. */
    public static boolean joinsLines(String line) {
        return line.strip().indexOf('\r') >= 0;
    }

    public static String fix(String file) {
        return "turn the carriage returns into line feeds: sed -i 's/\\r/\\n/g' " + file;
    }
}
