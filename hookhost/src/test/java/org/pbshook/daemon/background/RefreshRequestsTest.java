package org.pbshook.daemon.background;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.pbshook.testing.Await;

class RefreshRequestsTest {
    private final RefreshRequests requests = new RefreshRequests();

    @Test
    void onlyACheckThatBeganAfterTheRequestEndsTheWait() throws Exception {
        RefreshRequests.Batch earlier = requests.pending();
        var waiter = CompletableFuture.runAsync(() -> requests.requestAndWait(Duration.ofHours(1)));
        Await.until(() -> assertThat(requests.pending().isEmpty()).isFalse());

        earlier.close();
        assertThat(requests.pending().isEmpty()).isFalse();
        assertThat(waiter).isNotDone();

        requests.pending().close();
        assertThat(waiter).succeedsWithin(Duration.ofMinutes(1));
        assertThat(requests.pending().isEmpty()).isTrue();
    }

    @Test
    void aRequestOutlastsItsWait() {
        requests.requestAndWait(Duration.ZERO);
        assertThat(requests.pending().isEmpty()).isFalse();
    }
}
