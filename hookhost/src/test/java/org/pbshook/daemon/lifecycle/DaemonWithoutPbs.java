package org.pbshook.daemon.lifecycle;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.FakeServer;

/** A real daemon and the real forwarder in a fake server. A subclass starts the daemon. */
abstract class DaemonWithoutPbs {
    @TempDir
    static Path home;

    static Path hooks;
    static FakeServer server;
    static DaemonProcess daemon;

    @BeforeAll
    static void prepare() throws Exception {
        hooks = Files.createDirectory(home.resolve("hooks"));
        server = new FakeServer(home);
        daemon = new DaemonProcess(server.conf, hooks, home.resolve("log"));
    }

    @AfterAll
    static void stop() {
        daemon.close();
        server.close();
    }
}
