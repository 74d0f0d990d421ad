package org.pbshook.protocol;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.pbshook.format.Json;

/**
 * Messages over a Unix socket. Each is a 4-byte big-endian length, then that much JSON or {@link RunFormat}. A caller synchronizes on the
 * connection to keep other threads' questions out of an exchange of several messages.
 */
public final class Connection implements AutoCloseable {
    static final int MAX_BYTES = 512 << 20;

    private static final ObjectMapper MAPPER = Json.builder()
            .registerSubtypes(Message.class.getPermittedSubclasses())
            .build();
    private static final ObjectReader READER = MAPPER.readerFor(Message.class);
    private static final ObjectWriter WRITER = MAPPER.writerFor(Message.class);

    private final UninterruptibleChannel channel;
    private final DataInputStream in;
    private final Object sendLock = new Object();
    /** Answers that are still to come, for questions whose threads were interrupted. */
    private int abandonedQuestions;

    private volatile boolean awaitingAnswer;

    public Connection(SocketChannel socket) throws IOException {
        channel = new UninterruptibleChannel(socket);
        in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel), 1 << 16));
    }

    public static Connection to(Path socket) throws IOException {
        return new Connection(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
    }

    /** Any thread may send, also while another is receiving. */
    public void send(Message message) throws IOException {
        sendFrames(encode(message));
    }

    /** The other side must take the attachment with {@link #receiveAttachment}. */
    public void send(Message message, byte[] attachment) throws IOException {
        sendFrames(encode(message), attachment);
    }

    static byte[] encode(Message message) throws IOException {
        return switch (message) {
            case Message.Run run -> RunFormat.encode(run);
            case Message.RunResult result -> RunFormat.encode(result);
            default -> WRITER.writeValueAsBytes(message);
        };
    }

    private void sendFrames(byte[]... bodies) throws IOException {
        int length = 0;
        for (byte[] body : bodies) {
            length += Integer.BYTES + body.length;
        }
        ByteBuffer frames = ByteBuffer.allocate(length);
        for (byte[] body : bodies) {
            frames.putInt(body.length).put(body);
        }
        synchronized (sendLock) {
            channel.writeFully(frames.flip());
        }
    }

    /**
     * Waits until the next message begins to arrive.
     *
     * @throws InterruptedIOException which leaves the connection usable
     */
    public synchronized void awaitMessage() throws IOException {
        if (in.available() == 0) {
            channel.awaitReadable();
        }
    }

    /** @throws EOFException if the other side has closed the socket */
    public synchronized Message receive() throws IOException {
        for (; abandonedQuestions > 0; abandonedQuestions--) {
            nextBody();
        }
        byte[] body = nextBody();
        Message message = RunFormat.isFormatOf(body) ? RunFormat.decode(body) : READER.readValue(Json.text(body));
        if (message == null) {
            throw new IOException("received null instead of a message");
        }
        return message;
    }

    public synchronized byte[] receiveAttachment() throws IOException {
        return nextBody();
    }

    public <T extends Message> T receive(Class<T> expected) throws IOException {
        Message message = receive();
        if (!expected.isInstance(message)) {
            throw new IOException("expected %s, but received %s"
                    .formatted(expected.getSimpleName(), message.getClass().getSimpleName()));
        }
        return expected.cast(message);
    }

    /** Sends a question and waits for its answer. Threads that ask at once take turns. An interrupt abandons the question. */
    public synchronized <T extends Message> T ask(Message question, Class<T> expected) throws IOException {
        send(question);
        awaitingAnswer = true;
        try {
            return receive(expected);
        } catch (InterruptedIOException e) {
            abandonedQuestions++;
            throw e;
        } finally {
            awaitingAnswer = false;
        }
    }

    /** Whether some thread waits for the other side to answer a question. */
    public boolean isAwaitingAnswer() {
        return awaitingAnswer;
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException _) {
            // Nothing was left to write.
        }
    }

    private byte[] nextBody() throws IOException {
        awaitMessage();
        int length = in.readInt();
        if (length < 0 || length > MAX_BYTES) {
            throw new IOException("a message of %s bytes is over the limit of %d MB"
                    .formatted(Integer.toUnsignedString(length), MAX_BYTES >> 20));
        }
        byte[] body = in.readNBytes(length);
        if (body.length < length) {
            throw new EOFException("the connection ended inside a message");
        }
        return body;
    }
}
