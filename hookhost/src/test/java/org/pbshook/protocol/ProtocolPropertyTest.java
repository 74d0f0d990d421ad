package org.pbshook.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Verdict;

class ProtocolPropertyTest {
    private final Random random = new Random(8);
    private SocketChannel near;
    private Connection far;

    @BeforeEach
    void connect(@TempDir Path directory) throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            near = SocketChannel.open(listener.bind(UnixDomainSocketAddress.of(directory.resolve("s")))
                    .getLocalAddress());
            far = new Connection(listener.accept());
        }
    }

    @AfterEach
    void close() throws IOException {
        near.close();
        far.close();
    }

    private static Message page(Map<String, String> attributes) {
        PbsObject job = new PbsObject(ObjectKind.JOB, "", attributes);
        return new Message.Found(List.of(job), false, null);
    }

    private static byte[] body(Message message) throws IOException {
        return Connection.encode(message);
    }

    /** Sends a frame in pieces of any size, and receives it. */
    private Message cross(byte[] body) throws IOException {
        ByteBuffer frame = ByteBuffer.allocate(4 + body.length)
                .putInt(body.length)
                .put(body)
                .flip();
        CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> {
            try {
                while (frame.position() < frame.capacity()) {
                    near.write(frame.limit(random.nextInt(frame.position(), frame.capacity()) + 1));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        try {
            return far.receive();
        } finally {
            sending.join();
        }
    }

    @Test
    void aGarbledMessageCostsNothingButItself() throws IOException {
        Message sound = page(Map.of("Variable_List.\udcff", "\\u\"", "Resource_List.select", "2:ncpus=4"));
        String pieces = "{}[]\",:\\u0-9e.nt \0\u00ff";
        int refused = 0;
        for (int round = 0; round < 1000; round++) {
            byte[] garbled = body(sound);
            random.ints(random.nextInt(1, 4), 0, garbled.length)
                    .forEach(at -> garbled[at] = (byte) pieces.charAt(random.nextInt(pieces.length())));
            try {
                assertThat(cross(garbled)).isNotNull();
            } catch (IOException _) {
                refused++;
            }
            assertThat(cross(body(sound))).isEqualTo(sound);
        }
        assertThat(refused).isGreaterThan(500);
    }

    @Test
    void runsAndTheirResultsCrossUnchanged() throws IOException {
        for (int round = 0; round < 300; round++) {
            List<Change> changes = Stream.generate(() -> new Change(
                            pick(ObjectKind.values()), text(), text(), pick(null, text()), pick(null, text())))
                    .limit(random.nextInt(4))
                    .toList();
            Verdict verdict = pick(
                    new Verdict.Accepted(),
                    new Verdict.Rejected(text()),
                    new Verdict.Failed(pick(Verdict.Cause.values()), text()));
            List<LogLine> log = Collections.nCopies(random.nextInt(3), new LogLine(random.nextInt(), text(), text()));
            Outcome outcome = new Outcome(verdict, changes, log, text(), random.nextBoolean());
            for (Message message : List.of(
                    new Message.RunResult(outcome, random.nextLong(), random.nextBoolean(), random.nextBoolean()),
                    new Message.Run(
                            pick(EventType.values()),
                            random.nextLong(),
                            random.nextLong(),
                            random.nextBoolean(),
                            changes,
                            random.nextBoolean(),
                            pick(Message.CacheUse.values())))) {
                byte[] body = body(message);
                assertThat(cross(body)).isEqualTo(message);
                assertThatIOException().isThrownBy(() -> cross(Arrays.copyOf(body, random.nextInt(1, body.length))));
            }
        }
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String text() {
        return pick("", "a", "\udcff\0", "é✗\ud83d\ude00").repeat(pick(1, 1, 700));
    }

    @Test
    void variablesCrossWhateverTheirNamesAndLengths() throws IOException {
        Map<String, String> colliding = new HashMap<>();
        for (int i = 1024; i < 2048; i++) {
            // These two pieces have one hash in Jackson's table of names.
            String name = Integer.toBinaryString(i).replace("0", "Ab").replace("1", "BA");
            colliding.put("Variable_List." + name, "1");
        }
        for (Map<String, String> variables : List.of(
                colliding,
                Map.of("Variable_List." + "A".repeat(60_000), "1"),
                Map.of("Variable_List.A", "x".repeat(21_000_000)))) {
            assertThat(cross(body(page(variables))).equals(page(variables))).isTrue();
        }
    }
}
