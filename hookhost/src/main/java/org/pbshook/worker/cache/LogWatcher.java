package org.pbshook.worker.cache;

import java.io.IOException;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the server's log as it is written. So a rotation that empties the file loses next to nothing, and the
 * {@link CacheRefresher} can fetch a large change before an event has to.
 */
record LogWatcher(ClusterCache cache, Runnable wakeRefresher) {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final Duration MIN_PAUSE = Duration.ofMillis(1);
    private static final Logger LOG = LoggerFactory.getLogger(LogWatcher.class);

    void start() {
        Thread.ofPlatform().daemon().name("log").start(() -> {
            while (true) {
                try {
                    if (readLog()) {
                        watch();
                    }
                } catch (IOException | InterruptedException _) {
                    // The log is still read at each interval, and by each event.
                } catch (RuntimeException e) {
                    LOG.error("a line of the server's log could not be taken in", e);
                    synchronized (cache) {
                        cache.invalidate();
                    }
                }
                LockSupport.parkNanos(INTERVAL.toNanos());
            }
        });
    }

    private void watch() throws IOException, InterruptedException {
        try (WatchService changes = cache.logDirectory.getFileSystem().newWatchService()) {
            WatchKey key = cache.logDirectory.register(changes, StandardWatchEventKinds.ENTRY_MODIFY);
            while (readLog()) {
                LockSupport.parkNanos(MIN_PAUSE.toNanos());
                changes.poll(INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                key.pollEvents();
                key.reset();
            }
        }
    }

    /** @return whether hooks scan, so that the log is worth watching */
    private boolean readLog() {
        synchronized (cache) {
            cache.readLog();
            if (cache.needsLoggingCheck() || cache.activeCaches().stream().anyMatch(ObjectCache::isFarBehind)) {
                wakeRefresher.run();
            }
            return cache.isWanted();
        }
    }
}
