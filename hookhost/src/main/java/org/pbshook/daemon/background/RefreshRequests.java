package org.pbshook.daemon.background;

import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** Lets threads ask a background task for a fresh check, and wait for one that began after they asked. */
public final class RefreshRequests {
    private final Queue<CompletableFuture<Boolean>> requests = new ConcurrentLinkedQueue<>();

    /** The requests that one run of the task serves. Closing it lets their threads go on. */
    public final class Batch implements AutoCloseable {
        private final List<CompletableFuture<Boolean>> waiting = List.copyOf(requests);

        public boolean isEmpty() {
            return waiting.isEmpty();
        }

        @Override
        public void close() {
            requests.removeAll(waiting);
            waiting.forEach(request -> request.complete(true));
        }
    }

    /** The request stands even if the wait times out. */
    public void requestAndWait(Duration timeout) {
        CompletableFuture<Boolean> checked = new CompletableFuture<>();
        requests.add(checked);
        checked.completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    public Batch pending() {
        return new Batch();
    }
}
