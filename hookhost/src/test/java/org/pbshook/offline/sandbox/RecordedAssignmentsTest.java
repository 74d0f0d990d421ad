package org.pbshook.offline.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.format.Json;

/** What the sandbox makes of a hook's assignments, against what {@code AssignmentsLiveTest} saw a server do. */
class RecordedAssignmentsTest {
    @Test
    void theSandboxRefusesAndChangesWhatTheServerDid(@TempDir Path scratch) throws IOException {
        List<Assignment> server = Recording.readLines(Assignment.RECORDING).stream()
                .map(row -> Json.MAPPER.convertValue(row, Assignment.class))
                .toList();
        List<Assignment> sandbox =
                Assignment.inSandbox(server.stream().map(Assignment::code).toList(), scratch);
        assertThat(server).hasSizeGreaterThan(300);
        assertThat(String.join("\n", Assignment.differences(server, sandbox))).isEmpty();
    }
}
