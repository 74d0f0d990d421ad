package org.pbshook.hook;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Short names for versions of files: the first 12 digits that {@code sha256sum} prints. */
public final class Digests {
    private static final int DIGITS = 12;

    private Digests() {}

    /** @param contents the files' bytes, one to a character, which are digested in order */
    public static long of(List<String> contents) {
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            contents.forEach(content -> sha256.update(content.getBytes(ISO_8859_1)));
            return ByteBuffer.wrap(sha256.digest()).getLong() >>> (Long.SIZE - 4 * DIGITS);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }

    public static String toHex(long digest) {
        return HexFormat.of().toHexDigits(digest, DIGITS);
    }
}
