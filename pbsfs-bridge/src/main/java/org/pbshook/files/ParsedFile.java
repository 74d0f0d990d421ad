package org.pbshook.files;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file's parsed contents, parsed again only when the file has changed. */
public final class ParsedFile<T> {
    /** File times advance in ticks, so a file this fresh may change again without its time showing it. */
    private static final long MIN_CACHEABLE_AGE_MILLIS = 50;

    private final Path file;
    private final Reader<T> reader;
    private volatile @Nullable Cached<T> cached;

    public interface Reader<T> {
        T read(Path file) throws IOException;
    }

    private record Cached<T>(FileStamp stamp, T contents) {}

    public ParsedFile(Path file, Reader<T> reader) {
        this.file = file;
        this.reader = reader;
    }

    public T get() throws IOException {
        FileStamp stamp = FileStamp.read(file);
        boolean cacheable = System.currentTimeMillis() - stamp.modified().toMillis() > MIN_CACHEABLE_AGE_MILLIS;
        Cached<T> last = cached;
        if (last != null && last.stamp.equals(stamp)) {
            return last.contents;
        }
        T contents = reader.read(file);
        cached = cacheable ? new Cached<>(stamp, contents) : null;
        return contents;
    }
}
