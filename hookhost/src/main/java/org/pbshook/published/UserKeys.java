package org.pbshook.published;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Memo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Each user's key is in a file that only that user can read. Private records can so share one file, which a shared file
 * system replaces much faster than thousands of small ones.
 */
public final class UserKeys {
    private static final Logger LOG = LoggerFactory.getLogger(UserKeys.class);
    private static final int MAX_NAME_BYTES = 255;

    private final Path directory;
    private final Map<String, Optional<UserKey>> known = new HashMap<>();

    public UserKeys(PublicDirectory published) {
        directory = published.keys();
    }

    /** Empty if the user has no key, or this process may not read it. */
    Optional<UserKey> find(String user) throws IOException {
        if (!isFileName(user) || !Files.isReadable(directory.resolve(user))) {
            return Optional.empty();
        }
        // The file belongs to the user, who can make it any size.
        try (InputStream in = Files.newInputStream(directory.resolve(user))) {
            return Optional.of(in.readNBytes(UserKey.BYTES))
                    .filter(bytes -> bytes.length == UserKey.BYTES)
                    .map(UserKey::new);
        }
    }

    /** Empty for a user whom this host does not know, or who cannot be given a file. */
    Optional<UserKey> getOrCreate(String user) throws IOException {
        return isFileName(user) ? Memo.get(known, user, () -> load(user)) : Optional.empty();
    }

    private Optional<UserKey> load(String user) throws IOException {
        UserPrincipal owner;
        try {
            owner = directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(user);
        } catch (UserPrincipalNotFoundException _) {
            return Optional.empty();
        }
        Path file = directory.resolve(user);
        Optional<UserKey> existing = find(user);
        if (existing.isPresent() && Files.getOwner(file).equals(owner)) {
            return existing;
        }
        byte[] secret = UserKey.randomBytes(UserKey.BYTES);
        Path draft = Files.write(Files.createTempFile(directory, ".", ".new"), secret);
        try {
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("r--------"));
            Files.setOwner(draft, owner);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return Optional.of(new UserKey(secret));
        } catch (FileSystemException e) {
            // One user's full quota must not keep the others from their data.
            LOG.warn("{} gets no private data for share and why: {}", user, e.getMessage());
            return Optional.empty();
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static boolean isFileName(String user) {
        return user.matches("[^./\\x00][^/\\x00]*") && user.getBytes(UTF_8).length <= MAX_NAME_BYTES;
    }
}
