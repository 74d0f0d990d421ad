package org.pbshook.files;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a database open for a long-running process. It opens the file at first use, and again after the file has been
 * removed or replaced. A damaged file is not used again until it has changed and passes a check.
 */
public final class DatabaseHolder<T extends DatabaseHolder.Handle> implements AutoCloseable {
    private final Path file;
    private final IoSupplier<T> opener;
    private final TimedLock lock;
    private volatile @Nullable T open;

    // These are guarded by the lock.
    private Optional<DamagedDatabaseException> damage = Optional.empty();
    private Optional<FileStamp> stampWhenDamaged = Optional.empty();
    private boolean closed;

    /** A database, or something that is built on one. */
    public interface Handle {
        Sqlite sqlite();

        void close() throws IOException;
    }

    /** @param lockTimeout the longest wait for another thread that is opening the file */
    public DatabaseHolder(Path file, Duration lockTimeout, IoSupplier<T> opener) {
        this.file = file;
        this.opener = opener;
        lock = new TimedLock(file, lockTimeout);
    }

    /** Within a transaction, this is always the handle that the transaction is on. */
    public T get() throws IOException {
        T now = open;
        return now != null && now.sqlite().isCurrent() ? now : lock.withLock(this::reopen);
    }

    @Override
    public void close() throws IOException {
        lock.withLock(() -> {
            closed = true;
            release();
            return this;
        });
    }

    private T reopen() throws IOException {
        T now = open;
        if (now != null && now.sqlite().isCurrent()) {
            return now;
        }
        if (closed) {
            throw new IOException(file + " has been closed");
        }
        release();
        Optional<FileStamp> stamp = FileStamp.of(file);
        if (damage.isPresent() && stamp.isPresent() && stamp.equals(stampWhenDamaged)) {
            throw new DamagedDatabaseException(file, damage.get().advice());
        }
        try {
            T opened = opener.run();
            if (damage.isPresent()) {
                verify(opened);
            }
            damage = Optional.empty();
            stampWhenDamaged = Optional.empty();
            open = opened;
            return opened;
        } catch (DamagedDatabaseException e) {
            damage = Optional.of(e);
            stampWhenDamaged = stamp;
            throw e;
        }
    }

    private void verify(T opened) throws IOException {
        try {
            opened.sqlite().verify();
        } catch (IOException e) {
            opened.close();
            throw e;
        }
    }

    private void release() throws IOException {
        T old = open;
        if (old != null) {
            old.close();
            damage = old.sqlite().damage();
            open = null;
        }
    }
}
