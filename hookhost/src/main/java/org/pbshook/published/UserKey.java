package org.pbshook.published;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The key with which one user's private records are encrypted, by AES-GCM. */
final class UserKey {
    static final int BYTES = 32;

    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final byte[] secret;

    UserKey(byte[] secret) {
        this.secret = secret;
    }

    /** Loaded only by the daemon, since seeding takes time. */
    private static final class Randomness {
        static final SecureRandom SOURCE = new SecureRandom();
    }

    static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        Randomness.SOURCE.nextBytes(bytes);
        return bytes;
    }

    /** A digest, by which the key's holder finds the records. */
    String name() {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(secret));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The nonce and the encrypted text, in Base64. */
    String encrypt(String text) {
        byte[] nonce = randomBytes(NONCE_BYTES);
        byte[] encrypted = apply(Cipher.ENCRYPT_MODE, nonce, text.getBytes(ISO_8859_1));
        return Base64.getEncoder()
                .encodeToString(ByteBuffer.allocate(NONCE_BYTES + encrypted.length)
                        .put(nonce)
                        .put(encrypted)
                        .array());
    }

    String decrypt(String text) {
        byte[] bytes = Base64.getDecoder().decode(text);
        return new String(
                apply(
                        Cipher.DECRYPT_MODE,
                        Arrays.copyOf(bytes, NONCE_BYTES),
                        Arrays.copyOfRange(bytes, NONCE_BYTES, bytes.length)),
                ISO_8859_1);
    }

    private byte[] apply(int mode, byte[] nonce, byte[] input) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, new SecretKeySpec(secret, "AES"), new GCMParameterSpec(TAG_BITS, nonce));
            return cipher.doFinal(input);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the published records are damaged: " + e.getMessage(), e);
        }
    }
}
