package org.pbshook.pbs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;

@Tag("live")
class PbsClientLiveTest extends PbsClientContract {
    private LiveServer server;

    @BeforeEach
    void connect() throws Exception {
        server = new LiveServer();
        server.reset();
    }

    @AfterEach
    void clear() throws Exception {
        server.reset();
    }

    @Override
    PbsClient client() {
        return server.batch;
    }

    @Override
    String submit(boolean running) throws Exception {
        String id = server.run("alice", "qsub", "-h", "-A", "physics", "--", "/bin/sleep", "600")
                .require();
        if (running) {
            server.run("root", "qrls", id).require();
            server.run("root", "qrun", id);
            Await.until(() ->
                    assertThat(server.run("root", "qstat", "-f", id).require()).contains("substate = 42"));
        }
        return id;
    }
}
