package org.pbshook.wire;

import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** Messages over a Unix socket. Each is a 4-byte big-endian length, then that much JSON. */
public final class Link implements AutoCloseable {
    static final int MAX_BYTES = 512 << 20;

    private static final ObjectReader READER = Json.MAPPER.readerFor(Message.class);
    private static final ObjectWriter WRITER = Json.MAPPER.writerFor(Message.class);

    private final SocketChannel channel;
    private final DataInputStream in;

    public Link(SocketChannel channel) {
        this.channel = channel;
        this.in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel), 1 << 16));
    }

    public static Link to(Path socket) throws IOException {
        return new Link(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
    }

    /** Any thread may send, also while another is receiving. */
    public void send(Message message) throws IOException {
        byte[] body = WRITER.writeValueAsBytes(message);
        ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + body.length)
                .putInt(body.length)
                .put(body)
                .flip();
        synchronized (this) {
            while (frame.hasRemaining()) {
                channel.write(frame);
            }
        }
    }

    /** @throws EOFException if the other side has closed the socket */
    public Message receive() throws IOException {
        int length = in.readInt();
        if (length < 0 || length > MAX_BYTES) {
            throw new IOException("a message of %s bytes is over the limit of %d MB"
                    .formatted(Integer.toUnsignedString(length), MAX_BYTES >> 20));
        }
        byte[] body = in.readNBytes(length);
        if (body.length < length) {
            throw new EOFException("the connection ended inside a message");
        }
        Message message = READER.readValue(Json.text(body));
        if (message == null) {
            throw new IOException("received null instead of a message");
        }
        return message;
    }

    public <T extends Message> T receive(Class<T> expected) throws IOException {
        Message message = receive();
        if (!expected.isInstance(message)) {
            throw new IOException("expected %s, but received %s"
                    .formatted(expected.getSimpleName(), message.getClass().getSimpleName()));
        }
        return expected.cast(message);
    }

    /** A question and its answer. Threads that ask at once take turns. */
    public <T extends Message> T ask(Message question, Class<T> expected) throws IOException {
        synchronized (in) {
            send(question);
            return receive(expected);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException _) {
            // Nothing was left to write.
        }
    }
}
