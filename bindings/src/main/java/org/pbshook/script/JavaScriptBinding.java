package org.pbshook.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/**
 * Hooks in GraalJS. A hook becomes the body of a function, so each run has fresh variables. The JavaScript side is
 * under {@code js/} in this package's resources.
 */
public final class JavaScriptBinding extends LanguageBinding {
    private static final String SCRIPT_MIME_TYPE = "application/javascript";
    private static final String MODULE_MIME_TYPE = "application/javascript+module";
    private static final String COMMENT = "\\s++|//[^\\n]*+|/\\*.*?\\*/";
    private static final String IMPORT = "import(?![\\w$(.])[^'\";()]*+(?:'[^'\\n]*+'|\"[^\"\\n]*+\")[ \\t]*+;?";
    /** The import declarations with which a file begins. */
    private static final Pattern IMPORTS = Pattern.compile("(?:(?:" + COMMENT + ")*+" + IMPORT + ")*+", Pattern.DOTALL);

    private static final Pattern IMPORT_CALL = Pattern.compile("\\bimport\\s*\\(");
    private static final Pattern EXPORTS = Pattern.compile("^\\s*export\\s", Pattern.MULTILINE);

    private final Context context;
    private final Value runner;
    private final Value failure;
    private Path library = Path.of("lib");
    private boolean usedLibrary;

    JavaScriptBinding(Context context) {
        this.context = context;
        Value binding = context.eval("js", "({})");
        for (String part : List.of(
                "values", "cached_lists", "containers", "objects", "event", "modules", "runner", "config", "cached")) {
            Source source = Source.newBuilder("js", api.source("js/" + part + ".js"), "<pbshook>/" + part + ".js")
                    .buildLiteral();
            context.eval(source).executeVoid(binding, api, new Loader());
        }
        runner = binding.getMember("runner");
        failure = runner.getMember("failure");
    }

    /**
     * The files that {@code require(name)} tries, in order. Relative names start from the requiring module, and others
     * from lib/.
     *
     * @param from the requiring module; empty for a hook
     */
    public static List<Path> moduleCandidates(Path library, String name, String from) {
        boolean relative = name.startsWith(".") && !from.isEmpty();
        String inLibrary = from.isEmpty() ? name.replaceFirst("^(\\./)?lib/", "") : name;
        Path base = relative ? Path.of(from).resolveSibling(name) : library.resolve(inLibrary);
        return Stream.of("", ".js", ".json", "/index.js")
                .map(ending -> Path.of(base + ending).normalize())
                .toList();
    }

    /** Finds and compiles what hooks {@code require}. */
    public final class Loader {
        /** @return the module's file, or null */
        public @Nullable String resolve(String name, String from) {
            usedLibrary = true;
            return moduleCandidates(library, name, from).stream()
                    .filter(Files::isRegularFile)
                    .map(Path::toString)
                    .findFirst()
                    .orElse(null);
        }

        public String read(String file) throws IOException {
            return decode(Files.readAllBytes(Path.of(file)));
        }

        /** A function of {@code require}, {@code module} and {@code exports}. */
        public Value compile(String file) throws IOException {
            return context.eval(functionSource(read(file), file, Path.of(file)));
        }
    }

    @Override
    Value runner() {
        return runner;
    }

    /** Promises settle only after the run has returned, so the failure is fetched afterwards. */
    @Override
    Value traceback(Value result) {
        return failure.execute();
    }

    @Override
    public boolean useLibrary(Path directory) {
        library = directory;
        return !usedLibrary;
    }

    @Override
    public Optional<CompileError> check(Script script) {
        String text = text(script);
        boolean module = importsEnd(text) > 0 || EXPORTS.matcher(text).find();
        try {
            // Evaluating a module would run what it imports, so it is only parsed.
            context.parse(
                    module
                            ? moduleSource(text, script.path())
                            : functionSource(text, script.path(), besideLibrary(script.path())));
            return Optional.empty();
        } catch (PolyglotException e) {
            return Optional.of(notCompiled(e).error);
        }
    }

    @Override
    Value compile(Script script) throws NotCompiled {
        String text = text(script);
        int body = importsEnd(text);
        try {
            if (body == 0) {
                usedLibrary |= IMPORT_CALL.matcher(text).find();
                return context.eval(functionSource(text, script.path(), besideLibrary(script.path())));
            }
            usedLibrary = true;
            String wrapped = text.substring(0, body) + ";export default function (require) {" + text.substring(body);
            return context.eval(moduleSource(wrapped + "\n}", script.path())).getMember("default");
        } catch (PolyglotException e) {
            throw notCompiled(e);
        }
    }

    private static NotCompiled notCompiled(PolyglotException e) {
        if (e.isInterrupted() || e.isCancelled() || e.isExit() || e.isResourceExhausted()) {
            throw e;
        }
        int line = e.getSourceLocation() == null ? 1 : e.getSourceLocation().getStartLine();
        String first = Objects.toString(e.getMessage(), "").lines().findFirst().orElse("");
        return new NotCompiled(
                new CompileError(line, first.replaceFirst("^SyntaxError: .*?:\\d+:\\d+ ", "SyntaxError: ")));
    }

    private static int importsEnd(String text) {
        Matcher imports = IMPORTS.matcher(text);
        return imports.lookingAt() ? imports.end() : 0;
    }

    /** @param place where {@code import()} starts to look */
    private static Source functionSource(String text, String path, Path place) {
        String wrapped = "(function (require, module, exports) {" + text + "\n})";
        if (!IMPORT_CALL.matcher(text).find()) {
            // Stack traces show a source's place if it has one, and not the path that its author knows.
            return Source.newBuilder("js", wrapped, path).cached(false).buildLiteral();
        }
        return placedSource(wrapped, path, place, SCRIPT_MIME_TYPE);
    }

    private static Source placedSource(String text, String path, Path place, String mimeType) {
        return Source.newBuilder("js", place.toFile())
                .content(text)
                .name(path)
                .mimeType(mimeType)
                .cached(false)
                .buildLiteral();
    }

    /** A hook is placed beside the lib/ in use, so that its imports come from there and not from the hook directory. */
    private Path besideLibrary(String path) {
        return library.resolveSibling(Path.of(path).getFileName());
    }

    private Source moduleSource(String text, String path) {
        return placedSource(text, path, besideLibrary(path), MODULE_MIME_TYPE);
    }

    private static String text(Script script) {
        return decode(script.source().getBytes(ISO_8859_1));
    }

    /** A byte-order mark is white space to JavaScript, but not to JSON; and a "#!" line may only come first. */
    private static String decode(byte[] bytes) {
        return new String(bytes, UTF_8).replaceFirst("^\uFEFF", "").replaceFirst("^#!", "//");
    }
}
