package org.pbshook.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.interpreter.ScriptFixture.logged;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.format.Json;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ValueType;

/** Compares the stubs, which editors read, with what hooks really get. */
class StubsTest {
    private static final Path STUBS = Path.of("../bindings/stubs").toAbsolutePath();
    private static final Pattern MEMBER = Pattern.compile("(?m)^    (?:readonly |get )?(?!set )(\\w+)(?:: |\\()");

    private final ScriptFixture fixture = new ScriptFixture();

    /** The lines of a top-level block of the declarations, or of one nested in it. */
    private static String block(String opening, String closing) throws IOException {
        String all = Files.readString(STUBS.resolve("pbs.d.ts"));
        int start = all.indexOf(opening);
        return all.substring(start, all.indexOf(closing, start));
    }

    private static List<String> found(Pattern pattern, String text) {
        return pattern.matcher(text)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"pbs", "pbshook"})
    void pythonStubsDeclareWhatTheModulesHave(String module) {
        assertThat(logged(fixture.python("""
                        import ast, types, pbs, %1$s as module
                        def named(body):
                            for node in body:
                                target = node.target if isinstance(node, ast.AnnAssign) else getattr(node, "targets", [None])[0]
                                name = getattr(node, "name", None) or getattr(target, "id", None)
                                if name:
                                    yield name, node
                        def differ(what, declared, real):
                            for name in sorted({n for n in set(declared) ^ set(real) if not n.startswith("_")}):
                                pbs.logmsg(pbs.LOG_ERROR, f"{what}.{name} is only {'declared' if name in declared else 'real'}")
                        stub = dict(named(ast.parse(open("%2$s/%1$s.pyi").read()).body))
                        hidden = ("annotations", "TYPE_CHECKING")
                        real = [n for n, v in vars(module).items() if n not in hidden and (n in stub or not isinstance(v, types.ModuleType))]
                        differ("%1$s", stub, real)
                        for name in {"_job", "_resv", "_queue", "_server", "_vnode"} & set(stub):
                            members = dict(named(stub[name].body))
                            cls = getattr(module, name)
                            differ(name, members, dir(cls("x")))
                            for attribute, kind in cls.attributes.items():
                                kind = "int" if kind in ("job_state", "queue_type", "server_state") else kind
                                if kind not in ast.unparse(members[attribute].annotation):
                                    pbs.logmsg(pbs.LOG_ERROR, f"{name}.{attribute} is a {kind}")
                        pbs.logmsg(pbs.LOG_DEBUG, "compared " + str(len(stub) > 0))
                        """.formatted(module, STUBS)))).containsExactly("compared True");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pbs", "pbshook"})
    void javaScriptStubsDeclareWhatTheGlobalsHave(String global) throws IOException {
        String declared = block("declare namespace " + global + " {", "\n}");
        assertThat(logged(fixture.javaScript(
                        "for (const name in " + global + ") if (name[0] !== '_') console.log(name)")))
                .containsExactlyInAnyOrderElementsOf(
                        found(Pattern.compile("(?m)^  (?:const|function|class|namespace) (\\w+)"), declared));
    }

    @ParameterizedTest
    @CsvSource({
        "JOB,Job,jobs()[0]",
        "QUEUE,Queue,queues()[0]",
        "VNODE,Vnode,vnodes()[0]",
        "RESV,Reservation,resvs()[0]",
        "SERVER,Server,valueOf()"
    })
    void javaScriptObjectsHaveTheDeclaredMembersAndTypes(ObjectKind kind, String type, String expression)
            throws IOException {
        fixture.objects.add(ScriptFixture.object(ObjectKind.RESV, "R1.head"));
        String declared = block("interface " + type + " {", "\n  }");
        assertThat(logged(fixture.javaScript("""
                        for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(pbs.server().%s)))
                          if (name !== "constructor") console.log(name);
                        """.formatted(expression))))
                .containsExactlyInAnyOrderElementsOf(found(MEMBER, declared));
        kind.attributes().values().stream()
                .filter(attribute -> attribute.type() != ValueType.LIST)
                .forEach(attribute -> {
                    Matcher member = Pattern.compile(" " + attribute.name() + "(?:\\(\\))?: (\\w+)")
                            .matcher(declared);
                    assertThat(member.find()).isTrue();
                    assertThat(member.group(1))
                            .as(attribute.name())
                            .matches(
                                    switch (attribute.type().family()) {
                                        case TEXT, OPAQUE -> "string|Select|ExecVnode";
                                        case INTEGER, FLOAT -> "number";
                                        case BOOLEAN -> "boolean";
                                        case SIZE -> "Size";
                                        case DURATION -> "Duration";
                                        case LINK -> "Queue|Server|Reservation|Vnode";
                                        case CONTAINER -> "Resources|Variables";
                                    });
                });
    }

    @Test
    void bothLanguagesHaveTheServersConstants() throws IOException {
        JsonNode recorded = Json.MAPPER.readTree(
                Path.of("src/test/resources/recorded/constants.json").toFile());
        String names = Json.MAPPER.writeValueAsString(recorded.fieldNames());
        String python = "import json, pbs\npbs.logmsg(pbs.LOG_DEBUG, json.dumps({n: getattr(pbs, n) for n in %s}))";
        String javaScript = "console.log(Object.fromEntries(%s.map((n) => [n, pbs[n]])))";
        assertThat(Json.MAPPER.readTree(
                        logged(fixture.python(python.formatted(names))).getFirst()))
                .isEqualTo(recorded);
        assertThat(Json.MAPPER.readTree(
                        logged(fixture.javaScript(javaScript.formatted(names))).getFirst()))
                .isEqualTo(recorded);
    }
}
