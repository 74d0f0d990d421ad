package org.pbshook.files;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file's parsed contents, parsed again only when the file has changed. */
public final class ParsedFile<T> {
    /** File times advance in ticks, so a file this fresh may change again without its time showing it. */
    private static final long FRESH_MILLIS = 50;

    private final Path file;
    private final Reader<T> reader;
    private volatile @Nullable Known<T> known;

    public interface Reader<T> {
        T read(Path file) throws IOException;
    }

    private record Known<T>(FileStamp stamp, T contents) {}

    public ParsedFile(Path file, Reader<T> reader) {
        this.file = file;
        this.reader = reader;
    }

    public T get() throws IOException {
        FileStamp stamp = FileStamp.read(file);
        boolean settled = System.currentTimeMillis() - stamp.modified().toMillis() > FRESH_MILLIS;
        Known<T> last = known;
        if (last != null && last.stamp.equals(stamp)) {
            return last.contents;
        }
        T contents = reader.read(file);
        known = settled ? new Known<>(stamp, contents) : null;
        return contents;
    }
}
