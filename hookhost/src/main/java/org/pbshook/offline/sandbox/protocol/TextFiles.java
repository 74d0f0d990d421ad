package org.pbshook.offline.sandbox.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.pbshook.model.ErrorText;
import org.pbshook.model.InputLimit;

/** Reads the text files that people hand to the sandbox. */
public final class TextFiles {
    private TextFiles() {}

    /**
     * The file as UTF-8, without a byte order mark and with Unix line ends.
     *
     * @throws IllegalArgumentException naming the file and why it cannot be read
     */
    public static String read(Path file) {
        try {
            String text = InputLimit.SANDBOX_FILE.readText(file, UTF_8);
            return text.substring(text.startsWith("\uFEFF") ? 1 : 0)
                    .replace("\r\n", "\n")
                    .replace('\r', '\n');
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + file + ": " + describeFailure(e), e);
        }
    }

    /** Why a file could not be read, in the C library's words. */
    public static String describeFailure(IOException failure) {
        return switch (failure) {
            case NoSuchFileException _ -> "No such file or directory";
            case AccessDeniedException _ -> "Permission denied";
            case InputLimit.Exceeded e -> e.getReason();
            default -> ErrorText.of(failure);
        };
    }
}
