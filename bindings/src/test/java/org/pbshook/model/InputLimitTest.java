package org.pbshook.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputLimitTest {
    private static Optional<String> refusal(EventType type, String parameter, String key, int length) {
        PbsObject request = new PbsObject(ObjectKind.JOB, "", Map.of(key, "x".repeat(length)));
        return RequestSize.refusal(Event.of(type, "alice", "head", Map.of(parameter, request)));
    }

    @Test
    void aFileIsReadUpToItsLimit(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("big");
        try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
            sparse.setLength(InputLimit.HOOK_FILE.bytes());
            assertThat(InputLimit.HOOK_FILE.read(file).length).isEqualTo(16 << 20);
            sparse.setLength(InputLimit.HOOK_FILE.bytes() + 1);
        }
        assertThatThrownBy(() -> InputLimit.HOOK_FILE.read(file)).hasMessage(file + ": larger than the limit of 16 MB");
        assertThatThrownBy(() -> InputLimit.HOOK_FILE.read(Path.of("/dev/zero")))
                .isInstanceOf(InputLimit.Exceeded.class);
    }

    @Test
    void aRequestIsRefusedJustPastEachLimit() {
        String select = "Resource_List.select";
        assertThat(refusal(EventType.QUEUEJOB, "job", select, 4 << 20)).isEmpty();
        assertThat(refusal(EventType.RESVSUB, "resv", select, (4 << 20) + 1).orElseThrow())
                .startsWith("The select statement is larger than the limit of 4 MB.");
        assertThat(refusal(EventType.QUEUEJOB, "job", "Variable_List.A", (16 << 20) - "A=".length()))
                .isEmpty();
        assertThat(refusal(EventType.MODIFYJOB, "job", "Variable_List.A", (16 << 20) - 1)
                        .orElseThrow())
                .startsWith("The environment is larger than the limit of 16 MB.");
        assertThat(refusal(EventType.QUEUEJOB, "job", "argument_list", 32 << 20).orElseThrow())
                .startsWith("The request is larger than the limit of 32 MB.");
    }

    @Test
    void whatTheServerAlreadyHoldsIsNotRefused() {
        assertThat(refusal(EventType.RUNJOB, "job", "Resource_List.select", 5 << 20))
                .isEmpty();
        assertThat(refusal(EventType.MODIFYJOB, "job_o", "Resource_List.select", 5 << 20))
                .isEmpty();
    }
}
