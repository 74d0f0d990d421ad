package org.pbshook.accounting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.AccessMode;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The lines of a plain or gzipped file, each with its line number and offset. */
final class LineReader implements Closeable {
    /** The {@code exec_vnode} of a job on 100,000 vnodes takes about half of this. */
    static final int MAX_LINE_BYTES = 16 << 20;

    private static final int BUFFER_BYTES = 1 << 16;

    private final FileInputStream file;
    private final byte[] buffer = new byte[BUFFER_BYTES];

    /** The buffer's bytes, one to a character. The JDK searches a string many times as fast as a loop does an array. */
    private String bufferText = "";

    private @Nullable InputStream in;
    private int position;
    private int limit;
    private long offset;
    private long number;
    private boolean exhausted;
    private String damage = "";

    /**
     * @param text without its line break
     * @param end where the next line starts, in bytes of plain text
     * @param terminated whether the line ends in a line break
     * @param fault why the line cannot be used; empty if it can
     */
    record Line(String text, long number, long end, boolean terminated, String fault) {}

    LineReader(Path path, long offset) throws IOException {
        path.getFileSystem().provider().checkAccess(path, AccessMode.READ);
        this.file = new FileInputStream(path.toFile());
        this.offset = offset;
    }

    /** Null at the end of the file. */
    @Nullable
    Line next() throws IOException {
        long start = offset;
        ByteArrayOutputStream longer = null;
        while (position < limit || fill()) {
            int from = position;
            int lineBreak = bufferText.indexOf('\n', from);
            int end = lineBreak < 0 ? limit : lineBreak;
            boolean whole = end < limit;
            position = whole ? end + 1 : end;
            offset += position - from;
            if (whole && longer == null) {
                return line(new String(buffer, from, end - from, UTF_8), true, "");
            }
            longer = longer == null ? new ByteArrayOutputStream() : longer;
            if (offset - start <= MAX_LINE_BYTES) {
                longer.write(buffer, from, end - from);
            }
            if (whole) {
                return offset - start <= MAX_LINE_BYTES
                        ? line(longer.toString(UTF_8), true, "")
                        : line("", true, "the line is longer than " + (MAX_LINE_BYTES >> 20) + " MB");
            }
        }
        String fault = damage;
        damage = "";
        return longer == null && fault.isEmpty()
                ? null
                : line(longer == null ? "" : longer.toString(UTF_8), false, fault);
    }

    /** How much of the file itself has been read. */
    long bytesRead() throws IOException {
        return file.getChannel().position();
    }

    @Override
    public void close() throws IOException {
        (in == null ? file : in).close();
    }

    /** A crash can leave NULs before a record, and an editor a byte-order mark. */
    private Line line(String text, boolean whole, String fault) {
        int start = 0;
        while (start < text.length() && (text.charAt(start) == 0 || text.charAt(start) == '\ufeff')) {
            start++;
        }
        int end = text.length() - (text.endsWith("\r") ? 1 : 0);
        return new Line(text.substring(start, end), ++number, offset, whole, fault);
    }

    private boolean fill() throws IOException {
        position = 0;
        limit = 0;
        try {
            if (!exhausted) {
                limit = Math.max(0, stream().read(buffer));
            }
        } catch (EOFException | ZipException e) {
            damage = "the gzip file is cut short or damaged here (" + e.getMessage() + ")";
        }
        bufferText = new String(buffer, 0, limit, ISO_8859_1);
        exhausted = limit == 0;
        return !exhausted;
    }

    private InputStream stream() throws IOException {
        if (in == null) {
            PushbackInputStream plain = new PushbackInputStream(file, 2);
            byte[] magic = plain.readNBytes(2);
            plain.unread(magic);
            boolean gzipped = magic.length == 2 && magic[0] == (byte) 0x1f && magic[1] == (byte) 0x8b;
            in = gzipped ? new GZIPInputStream(plain, BUFFER_BYTES) : plain;
            in.skipNBytes(offset);
        }
        return in;
    }
}
