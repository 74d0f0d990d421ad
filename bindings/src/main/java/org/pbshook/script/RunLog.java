package org.pbshook.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.pbshook.model.LogLine;

/** Collects what a run logs and prints, up to a limit. Any of a hook's threads may write to it. */
public final class RunLog extends OutputStream {
    public static final int MAX_BYTES = 4 << 20;
    private static final int LINE_OVERHEAD = 64;

    private final List<LogLine> lines = new ArrayList<>();
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private long size;

    synchronized void add(LogLine line) {
        if (reserve(line.message().length() + LINE_OVERHEAD)) {
            lines.add(line);
        }
    }

    @Override
    public void write(int oneByte) {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        if (reserve(length)) {
            printed.write(bytes, offset, length);
        }
    }

    record Contents(List<LogLine> lines, String output) {}

    /** Hands over what has been collected, and starts afresh. */
    synchronized Contents take() {
        if (size > MAX_BYTES) {
            lines.add(LogLine.error(
                    "the hook logged and printed more than %d MB; the rest was dropped".formatted(MAX_BYTES >> 20)));
        }
        Contents contents = new Contents(List.copyOf(lines), printed.toString(UTF_8));
        lines.clear();
        printed.reset();
        size = 0;
        return contents;
    }

    private boolean reserve(int length) {
        size += length;
        return size <= MAX_BYTES;
    }
}
