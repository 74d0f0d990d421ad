package org.pbshook.hookdir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.hook.Header;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;

class HeaderTest {
    private static final Path FILE = Path.of("h.py");

    @Test
    void defaultsArePbs() throws Exception {
        assertThat(HeaderSyntax.parse(FILE, "# hook: event=periodic"))
                .isEqualTo(new Header(
                        Set.of(EventType.PERIODIC),
                        1,
                        Duration.ofSeconds(30),
                        120,
                        true,
                        true,
                        Set.of(),
                        false,
                        Set.of(),
                        ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "# hook: event=queuejob,modifyjob order=10 enabled=false\nx = 1",
                "\u00EF\u00BB\u00BF# hook: event=queuejob,modifyjob order=10 enabled=false\r\n",
                "#!/usr/bin/python\n# Hook: checks things\n//hook:event = \"queuejob, modifyjob\", order = 10, enabled=False",
                "# hook: event=queuejob, modifyjob\torder=10 # why\n# hook: enabled='false'"
            })
    void readsHeadersAsPeopleTypeThem(String source) throws Exception {
        Header header = HeaderSyntax.parse(FILE, source);
        assertThat(header.events()).containsExactly(EventType.QUEUEJOB, EventType.MODIFYJOB);
        assertThat(header.order()).isEqualTo(10);
        assertThat(header.enabled()).isFalse();
        assertThat(HeaderSyntax.parse(FILE, HeaderSyntax.withEnabled(source, true)))
                .usingRecursiveComparison()
                .ignoringFields("enabled")
                .isEqualTo(header);
        assertThat(HeaderSyntax.parse(FILE, HeaderSyntax.withEnabled(source, true))
                        .enabled())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            import pbs                               | h.py:1: no header
            hook: order=1                          | h.py:2: the header names no event
            hook: event=queuejob ordre=1           | h.py:2: unknown attribute "ordre"
            hook: event=queue                      | h.py:2: invalid event "queue"
            hook: event=queuejob,execjob_begin     | h.py:2: execjob_begin hooks stay native
            hook: event=provision                  | h.py:2: provision hooks stay native
            hook: event=queuejob alarm=0           | h.py:2: invalid alarm "0"
            hook: event=queuejob freq=5            | h.py:2: freq is only for event=periodic
            hook: event=queuejob on_error=ignore   | h.py:2: invalid on_error "ignore"
            hook: event=queuejob guard=runjob      | h.py:2: invalid guard "runjob"
            hook: event=queuejob order=1 order=2   | h.py:2: order is set twice
            hook: event=queuejob modifyjob         | h.py:2: cannot read "modifyjob"
            """)
    void namesTheLineAndTheCause(String line, String problem) {
        assertThat(catchThrowableOfType(Problem.Found.class, () -> HeaderSyntax.parse(FILE, "\n# " + line))
                        .problem())
                .asString()
                .startsWith(problem);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            event=queuejob enabled=true order=3   | event=queuejob order=3 enabled=false
            event=queuejob # was enabled=true     | event=queuejob enabled=false # was enabled=true
            event=queuejob,enabled=true,order=3   | event=queuejob,order=3 enabled=false
            enabled=true, event=queuejob          | event=queuejob enabled=false
            event=queuejob Enabled='true'         | event=queuejob enabled=false
            """)
    void disablingAHookChangesNothingElse(String before, String after) throws Exception {
        String source = HeaderSyntax.withEnabled("# hook: " + before + "\r\npass", false);

        assertThat(source).isEqualTo("# hook: " + after + "\r\npass");
        assertThat(HeaderSyntax.parse(FILE, source).enabled()).isFalse();
    }

    /** Sources are held one byte to a character, and a byte of this letter is also a Unicode line break. */
    @Test
    void aCommentInTheHeaderMayHoldAnyLetter() throws Exception {
        String name = new String("\u00C5sa".getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);

        assertThat(HeaderSyntax.parse(FILE, "# hook: event=queuejob # ask " + name)
                        .events())
                .containsExactly(EventType.QUEUEJOB);
    }

    @Test
    void aGuardCoversOnlyItsEventsAndNeverAnAuditedHook() throws Exception {
        String line = "# hook: event=queuejob,modifyjob on_error=accept guard=modifyjob";
        assertThat(HeaderSyntax.parse(FILE, line).guards(EventType.MODIFYJOB)).isTrue();
        assertThat(HeaderSyntax.parse(FILE, line).guards(EventType.QUEUEJOB)).isFalse();
        assertThat(HeaderSyntax.parse(FILE, line + " mode=audit").guards(EventType.MODIFYJOB))
                .isFalse();
    }

    @Test
    void anyHeaderIsReadOrRefusedByName() {
        String[] pieces = {"event", "order", "alarm", "=", "=", " ", ",", "queuejob", "1", "-", "\"", "99999999999", "#"
        };
        Random random = new Random(1);
        int read = 0;
        for (int i = 0; i < 5000; i++) {
            StringBuilder line = new StringBuilder("# hook: event=queuejob ");
            random.ints(random.nextInt(6), 0, pieces.length).forEach(piece -> line.append(pieces[piece]));
            try {
                assertThat(HeaderSyntax.parse(FILE, line.toString()).events()).containsExactly(EventType.QUEUEJOB);
                read++;
            } catch (Problem.Found e) {
                assertThat(e.problem().line()).isEqualTo(1);
            }
        }
        assertThat(read).isBetween(1, 4999);
    }
}
