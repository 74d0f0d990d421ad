package org.pbshook.hookdir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.pbshook.files.Directories;
import org.pbshook.hook.Digests;
import org.pbshook.hook.Header;
import org.pbshook.hook.Hook;
import org.pbshook.model.InputLimit;
import org.pbshook.model.Problem;
import org.pbshook.model.SafeText;
import org.pbshook.script.CompileError;
import org.pbshook.script.Script;

/**
 * A hook's script and its configuration file, read together. Contents are held one byte to a character.
 *
 * @param config without any byte-order mark, which most parsers choke on
 */
public record HookFiles(File script, Optional<File> config) {
    public static final String LIBRARY = "lib";

    private static final List<String> CONFIG_EXTENSIONS = List.of("json", "yaml", "yml", "ini", "CF");

    public record File(Path path, String content) {
        public static File read(Path path) throws Problem.Found {
            try {
                // Opening a pipe would wait for a writer.
                if (Files.readAttributes(path, BasicFileAttributes.class).isOther()) {
                    throw new Problem.Found(path, 0, "is not a regular file");
                }
                return new File(path, InputLimit.HOOK_FILE.readText(path, ISO_8859_1));
            } catch (InputLimit.Exceeded e) {
                throw new Problem.Found(path, 0, e.getReason());
            } catch (IOException e) {
                throw new Problem.Found(
                        path, 0, "cannot be read (" + e.getClass().getSimpleName() + ")");
            }
        }

        public byte[] bytes() {
            return content.getBytes(ISO_8859_1);
        }
    }

    /** Tells whether a script compiles. */
    @FunctionalInterface
    public interface Compiler {
        Optional<CompileError> check(Script script);

        default void require(Script script) throws Problem.Found {
            Optional<CompileError> error = check(script);
            if (error.isPresent()) {
                throw new Problem.Found(
                        Path.of(script.path()), error.get().line(), error.get().message());
            }
        }
    }

    /** Gives the content of a file. */
    @FunctionalInterface
    interface Reader {
        File read(Path path) throws Problem.Found;
    }

    /** The scripts and configuration files in a directory. Hidden files are left out, since editors make them. */
    static List<Path> list(Path directory) throws IOException {
        return Directories.list(directory).stream()
                .filter(path -> isScript(path) || CONFIG_EXTENSIONS.contains(extension(path)))
                .filter(path -> !path.getFileName().toString().startsWith(".") && !Files.isDirectory(path))
                .toList();
    }

    /** Whether a script in the directory has a header or cases of its own, which other programs' scripts lack. */
    public static boolean containsHooks(Path directory, String casesSuffix) throws IOException {
        return list(directory).stream()
                .filter(HookFiles::isScript)
                .anyMatch(path -> Files.exists(path.resolveSibling(stem(path) + casesSuffix)) || hasHeader(path));
    }

    private static boolean hasHeader(Path script) {
        try {
            return HeaderSyntax.hasHeader(File.read(script).content());
        } catch (Problem.Found _) {
            // Loading the script will report the cause.
            return true;
        }
    }

    /** Each script in a directory, with the files that share its stem, by that stem. */
    public static Map<String, List<Path>> byName(Path directory) throws IOException {
        Map<String, List<Path>> groups = list(directory).stream()
                .collect(Collectors.groupingBy(HookFiles::stem, TreeMap::new, Collectors.toList()));
        groups.values().removeIf(group -> group.stream().noneMatch(HookFiles::isScript));
        return groups;
    }

    /** @param group from {@link #byName} */
    public static HookFiles read(List<Path> group) throws Problem.Found {
        return read(group, File::read);
    }

    static HookFiles read(List<Path> group, Reader reader) throws Problem.Found {
        List<Path> scripts = group.stream().filter(HookFiles::isScript).toList();
        List<Path> configs = group.stream().filter(path -> !isScript(path)).toList();
        for (List<Path> sameKind : List.of(scripts, configs)) {
            if (sameKind.size() > 1) {
                String message = "%s has the same name; a hook has one script and one configuration file";
                throw new Problem.Found(
                        sameKind.getLast(),
                        0,
                        message.formatted(sameKind.getFirst().getFileName()));
            }
        }
        Optional<File> config = Optional.empty();
        for (Path path : configs) {
            String content = reader.read(path).content();
            config = Optional.of(new File(path, content.replaceFirst("^" + SafeText.BYTE_ORDER_MARK, "")));
        }
        return new HookFiles(reader.read(scripts.getFirst()), config);
    }

    /**
     * @param shownIn the directory to name in tracebacks
     * @param configIn the directory in which the hook will find its configuration file
     */
    public Hook toHook(Path shownIn, Path configIn) throws Problem.Found {
        Header header = HeaderSyntax.parse(script.path(), script.content());
        ConfigLoader.Loaded loaded = ConfigLoader.load(this, header);
        Script.Config settings = config.map(file -> new Script.Config(
                        configIn.resolve(file.path().getFileName()).toString(),
                        loaded.json().orElse(null)))
                .orElse(null);
        Path path = shownIn.resolve(script.path().getFileName());
        Script.Language language = language(path).orElseThrow();
        Script runnable = new Script(stem(path), language, path.toString(), script.content(), header.freq(), settings);
        long digest =
                Digests.of(List.of(script.content(), config.map(File::content).orElse("")));
        return new Hook(runnable, header, loaded.settings(), Digests.toHex(digest));
    }

    static boolean isScript(Path file) {
        return language(file).isPresent();
    }

    static Optional<Script.Language> language(Path file) {
        return switch (extension(file)) {
            case "py" -> Optional.of(Script.Language.PYTHON);
            case "js" -> Optional.of(Script.Language.JAVASCRIPT);
            default -> Optional.empty();
        };
    }

    /** The file's extension in lower case, except that PBS's {@code CF} is always in upper case. */
    static String extension(Path file) {
        String name = file.getFileName().toString().toLowerCase(Locale.ROOT);
        String extension = name.contains(".") ? name.substring(name.lastIndexOf('.') + 1) : "";
        return "cf".equals(extension) ? "CF" : extension;
    }

    static String stem(Path file) {
        String name = file.getFileName().toString();
        return name.substring(0, name.lastIndexOf('.'));
    }
}
