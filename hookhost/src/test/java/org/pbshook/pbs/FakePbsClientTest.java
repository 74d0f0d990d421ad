package org.pbshook.pbs;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class FakePbsClientTest extends PbsClientContract {
    private FakePbsClient server;
    private int jobs;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        server = new FakePbsClient(home);
    }

    @Override
    PbsClient client() {
        return server;
    }

    @Override
    String submit(boolean running) {
        String id = ++jobs + ".head";
        server.addJob(id, "Job_Owner=alice@head", "Account_Name=physics", "job_state=" + (running ? "R" : "H"));
        return id;
    }
}
