package org.pbshook.serverlog;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.pbshook.files.LogRecord;

/** Tells from the server's log, without asking the server, whether a manager may have changed its settings. */
public final class SettingsLog {
    /** PBSEVENT_ADMIN, under which the server logs what {@code qmgr} does. */
    private static final int ADMIN_EVENT = 0x0004;

    private final LogTail tail;
    private boolean changed;

    public SettingsLog(Path directory) {
        tail = new LogTail(directory, new LogTail.Listener() {
            @Override
            public void onRecord(LogRecord record) {
                changed |= record.eventType().chars().allMatch(HexFormat::isHexDigit)
                        && (HexFormat.fromHexDigits(record.eventType()) & ADMIN_EVENT) != 0
                        && !List.of("Job", "Hook").contains(record.kind());
            }

            @Override
            public void onGap() {
                changed = true;
            }

            @Override
            public void onTruncation() {
                changed = true;
            }
        });
    }

    /** Whether settings may have changed since the last call. */
    public boolean hasChanged() {
        changed = false;
        tail.poll();
        return changed;
    }
}
