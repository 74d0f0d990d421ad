package org.pbshook.daemon.swap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.pbshook.files.AtomicFiles;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.Problem;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;

/** A native hook, and the file in the hook directory that has its name. */
public record HookCopy(NativeHook original, Path directory) {
    /** @param names empty for every native hook that has a copy */
    public static List<HookCopy> list(PbsClient pbsClient, Path directory, List<String> names) throws IOException {
        List<HookCopy> copies = NativeHook.list(pbsClient).stream()
                .map(hook -> new HookCopy(hook, directory))
                .filter(copy -> Files.exists(copy.file()) && (names.isEmpty() || names.contains(copy.name())))
                .toList();
        for (String name : names) {
            if (copies.stream().noneMatch(copy -> copy.name().equals(name))) {
                throw new IOException("%s is not a native hook with a copy in %s".formatted(name, directory));
            }
        }
        return copies;
    }

    public String name() {
        return original.name();
    }

    public boolean isEnabled() throws IOException {
        return HeaderSyntax.isEnabled(source());
    }

    /** Whether the native hook is in force for some event of the server. */
    public boolean runsNatively() {
        return original.isEnabled() && !original.serverEvents().isEmpty();
    }

    /** The events in the copy's header; none if the copy cannot be read. */
    public List<String> events() throws IOException {
        return read().stream()
                .flatMap(hook -> hook.header().events().stream())
                .map(Object::toString)
                .toList();
    }

    String digest() throws IOException {
        return read().map(Hook::digest).orElse("");
    }

    void setEnabled(boolean enabled) throws IOException {
        AtomicFiles.write(
                file().toRealPath(), HeaderSyntax.withEnabled(source(), enabled).getBytes(ISO_8859_1));
    }

    private Optional<Hook> read() throws IOException {
        try {
            List<Path> files = HookFiles.byName(directory).getOrDefault(name(), List.of(file()));
            return Optional.of(HookFiles.read(files).toHook(directory, directory));
        } catch (Problem.Found _) {
            return Optional.empty();
        }
    }

    private String source() throws IOException {
        return Files.readString(file(), ISO_8859_1);
    }

    private Path file() {
        return directory.resolve(name() + ".py");
    }
}
