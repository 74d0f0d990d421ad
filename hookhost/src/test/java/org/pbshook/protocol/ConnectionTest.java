package org.pbshook.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

class ConnectionTest {
    private final Random random = new Random(3);
    private ServerSocketChannel listener;

    @BeforeEach
    void listen(@TempDir Path directory) throws IOException {
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(directory.resolve("s")));
    }

    @AfterEach
    void close() throws IOException {
        listener.close();
    }

    private String anyText() {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(20), 0, random.nextBoolean() ? 128 : 0x10000)
                .forEach(unit -> text.append((char) unit));
        return text.toString();
    }

    @Test
    void anyTextCrossesUnchanged() throws IOException {
        try (Connection near = new Connection(SocketChannel.open(listener.getLocalAddress()));
                Connection far = new Connection(listener.accept())) {
            for (int i = 0; i < 500; i++) {
                PbsObject job =
                        new PbsObject(ObjectKind.JOB, anyText(), Map.of("Variable_List." + anyText(), anyText()));
                Message sent = new Message.Found(List.of(job.packed()), false, anyText());
                near.send(sent);
                assertThat(far.receive()).isEqualTo(sent);
            }
        }
    }

    @Test
    void anInterruptAbandonsAQuestionAndLeavesTheLinkUsable() throws IOException {
        try (Connection near = new Connection(SocketChannel.open(listener.getLocalAddress()));
                Connection far = new Connection(listener.accept())) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> near.ask(new Message.More(), Message.Found.class))
                    .isInstanceOf(InterruptedIOException.class);
            assertThat(Thread.interrupted()).isTrue();

            assertThat(far.receive()).isEqualTo(new Message.More());
            far.send(new Message.Found(List.of(), false, "too late"));
            far.send(new Message.CacheKept());
            assertThat(near.receive()).isEqualTo(new Message.CacheKept());
        }
    }

    @Test
    void damagedFramesAreRefused() throws IOException {
        byte[] body = Connection.encode(new Message.Lookup(ObjectKind.JOB, "", ""));
        for (int i = 0; i < 200; i++) {
            int kept = random.nextInt(body.length);
            int length =
                    List.of(kept, body.length, -1, Connection.MAX_BYTES + 1).get(i % 4);
            try (SocketChannel near = SocketChannel.open(listener.getLocalAddress());
                    Connection far = new Connection(listener.accept())) {
                near.write(ByteBuffer.allocate(4 + kept)
                        .putInt(length)
                        .put(body, 0, kept)
                        .flip());
                near.shutdownOutput();
                assertThatThrownBy(far::receive).isInstanceOf(IOException.class);
            }
        }
    }
}
