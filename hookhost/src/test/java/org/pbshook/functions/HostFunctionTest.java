package org.pbshook.functions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.model.Event;
import org.pbshook.model.Verdict;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.script.HostCalls;
import org.pbshook.script.HostFunction;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/** Holds the implementations, both bindings and both stubs to the declarations in {@link HostFunction#ALL}. */
class HostFunctionTest {
    private static final Path STUBS = Path.of("../bindings/stubs");

    private static Stream<HostFunction> namedFunctions() {
        return HostFunction.ALL.stream().filter(function -> !function.name().isEmpty());
    }

    private static Stream<HostFunction> offeredFunctions() {
        return namedFunctions().filter(function -> !function.isRemoved());
    }

    @Test
    void exactlyTheDeclaredFunctionsAreImplemented(@TempDir Path directory) throws IOException {
        try (OfflineHooks hooks = OfflineHooks.open(directory)) {
            assertThat(hooks.hostFunctions().ids())
                    .containsExactlyInAnyOrderElementsOf(
                            HostFunction.ALL.stream().map(HostFunction::id).toList());
        }
    }

    @Test
    void anUndeclaredArgumentIsAProgrammingError() {
        assertThat(HostFunction.indexOf("fairshare.add", "key")).isEqualTo(3);
        assertThatIllegalStateException().isThrownBy(() -> HostFunction.indexOf("fairshare.add", "amount"));
    }

    @ParameterizedTest
    @MethodSource("namedFunctions")
    void pythonSendsEachKeywordToItsDeclaredPlace(HostFunction function) {
        String arguments = function.arguments().stream()
                .map(name -> name + "=" + sample(name))
                .collect(Collectors.joining(", "));
        String source =
                "import pbshook\ntry: pbshook.%s(%s)\nexcept ValueError: pass".formatted(function.name(), arguments);
        assertThat(callsMadeBy(Script.Language.PYTHON, source)).containsExactly(expectedCall(function));
    }

    @ParameterizedTest
    @MethodSource("namedFunctions")
    void javaScriptSendsEachArgumentToItsDeclaredPlace(HostFunction function) {
        String options = function.options().stream()
                .map(name -> name + ": " + sample(name))
                .collect(Collectors.joining(", ", "{", "}"));
        String arguments = Stream.concat(
                        function.parameters().stream().map(HostFunctionTest::sample), Stream.of(options))
                .collect(Collectors.joining(", "));
        String source = "try { pbshook.%s(%s) } catch {}".formatted(function.name(), arguments);
        assertThat(callsMadeBy(Script.Language.JAVASCRIPT, source)).containsExactly(expectedCall(function));
    }

    @ParameterizedTest
    @MethodSource("offeredFunctions")
    void thePythonStubHasTheDeclaredParameters(HostFunction function) throws IOException {
        String[] sides =
                parameterList("pbshook.pyi", "class _", "def", function).split("\\*,", -1);
        assertThat(namesIn(sides[0])).isEqualTo(function.parameters());
        assertThat(namesIn(sides.length == 2 ? sides[1] : "")).isEqualTo(function.options());
    }

    @ParameterizedTest
    @MethodSource("offeredFunctions")
    void theJavaScriptStubHasTheDeclaredParameters(HostFunction function) throws IOException {
        String[] sides =
                parameterList("pbs.d.ts", "namespace ", "function", function).split("options\\?:", -1);
        assertThat(namesIn(sides[0])).isEqualTo(function.parameters());
        assertThat(optionsIn(sides.length == 2 ? sides[1] : ""))
                .containsExactlyInAnyOrderElementsOf(function.options());
    }

    /** The members of a TypeScript type, and of the aliases that the type uses. */
    private static List<String> optionsIn(String type) throws IOException {
        List<String> options = new ArrayList<>(namesIn(type));
        Matcher alias =
                Pattern.compile("(?m)^ +type (\\w+) = (.*)").matcher(Files.readString(STUBS.resolve("pbs.d.ts")));
        while (alias.find()) {
            if (type.matches("(?s).*\\b" + alias.group(1) + "\\b.*")) {
                options.addAll(optionsIn(alias.group(2)));
            }
        }
        return options;
    }

    /** The text between the parentheses of a function in a stub. */
    private static String parameterList(String stub, String heading, String keyword, HostFunction function)
            throws IOException {
        String text = Files.readString(STUBS.resolve(stub));
        String name = function.name().replaceFirst(".*\\.", "");
        int start = name.equals(function.name())
                ? 0
                : text.toLowerCase(Locale.ROOT)
                        .indexOf(heading + function.name().split("\\.")[0]);
        Matcher declaration =
                Pattern.compile(keyword + " " + name + "\\(([^)]*)\\)").matcher(text);
        assertThat(declaration.find(start))
                .as("%s is in %s", function.name(), stub)
                .isTrue();
        return declaration.group(1);
    }

    private static List<String> namesIn(String parameters) {
        return Pattern.compile("(\\w+)\\??:")
                .matcher(parameters)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    /** A value that shows which argument it was given for, as a literal of JSON and of both languages. */
    private static String sample(String argument) {
        return argument.equals("usages") ? "{\"usages\":1}" : '"' + argument + '"';
    }

    private static String expectedCall(HostFunction function) {
        return function.arguments().stream()
                .map(HostFunctionTest::sample)
                .collect(Collectors.joining(",", function.id() + "[", "]"));
    }

    private static List<String> callsMadeBy(Script.Language language, String source) {
        List<String> calls = new ArrayList<>();
        HostCalls recorder = (id, arguments) -> {
            calls.add(id + arguments.replace(" ", ""));
            throw new IllegalArgumentException("recorded");
        };
        Invocation invocation = new Invocation(Event.periodic(), List.of(), false, new ScriptFixture(), recorder);
        Script script = new Script("h", language, "/hooks/h", source, 0, null);
        assertThat(ScriptFixture.RUNNER
                        .run(script, Library.NONE, Duration.ofMinutes(1), invocation)
                        .verdict())
                .isEqualTo(new Verdict.Accepted());
        return calls;
    }
}
