package org.pbshook.protocol;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * A socket that outlasts interrupts. A blocking channel closes when its thread is interrupted, as a hook's is at its
 * alarm, and that would cost the worker its connection.
 */
final class UninterruptibleChannel implements ReadableByteChannel {
    private final SocketChannel socket;
    private final Selector readable;
    private final Selector writable;

    UninterruptibleChannel(SocketChannel socket) throws IOException {
        this.socket = socket;
        socket.configureBlocking(false);
        readable = socket.register(Selector.open(), SelectionKey.OP_READ).selector();
        writable = socket.register(Selector.open(), SelectionKey.OP_WRITE).selector();
    }

    /** The only wait that an interrupt ends. */
    void awaitReadable() throws IOException {
        do {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("interrupted while waiting for a message");
            }
        } while (select(readable) == 0);
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int count = socket.read(into);
        while (count == 0 && into.hasRemaining()) {
            selectUninterruptibly(readable);
            count = socket.read(into);
        }
        return count;
    }

    void writeFully(ByteBuffer bytes) throws IOException {
        // In parts, since each write first copies all that it is given out of the heap.
        while (bytes.hasRemaining()) {
            int count = socket.write(bytes.slice(bytes.position(), Math.min(bytes.remaining(), 1 << 16)));
            bytes.position(bytes.position() + count);
            if (count == 0) {
                selectUninterruptibly(writable);
            }
        }
    }

    @Override
    public boolean isOpen() {
        return socket.isOpen();
    }

    @Override
    public void close() throws IOException {
        try (socket;
                readable;
                writable) {
            // Closing the selectors wakes the threads that wait in them.
        }
    }

    private static void selectUninterruptibly(Selector selector) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            select(selector);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static int select(Selector selector) throws IOException {
        try {
            return selector.select(_ -> {});
        } catch (ClosedSelectorException _) {
            throw new ClosedChannelException();
        }
    }
}
