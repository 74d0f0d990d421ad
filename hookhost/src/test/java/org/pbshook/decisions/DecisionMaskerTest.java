package org.pbshook.decisions;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.chain.Decision;
import org.pbshook.format.Json;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.ManagementRequest;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;

class DecisionMaskerTest {
    private static final ZonedDateTime TIME = ZonedDateTime.parse("2027-01-08T17:30Z");

    private static String listed(String... words) {
        return Arrays.stream(words)
                .map(word -> DecisionMasker.ARGUMENT_START + word + DecisionMasker.ARGUMENT_END)
                .collect(Collectors.joining());
    }

    private static DecisionMasker mask(String... attributes) {
        return new DecisionMasker(Decisions.accepted(Decisions.event(EventType.QUEUEJOB, "alice1", "", attributes)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -N n -v A=1,B=2 -h            | -N n -v A=***,B=*** -h
            -vA=1 job.sh                  | -vA=*** job.sh
            -hVv A=1 -v B                 | -hVv A=*** -v B=***
            -v A="x,y=z"                  | -v A=***
            -v GONE=1                     | -v ***
            -V -- env B=2 tool s3cr3t     | -V -- env B=*** tool ***
            -l select=1 -N develop        | -l select=1 -N develop
            """)
    void theCommandLineKeepsOnlyNames(String given, String shown) {
        DecisionMasker mask = mask(
                "Submit_arguments=" + listed(given.split(" ")),
                "Variable_List.A=1",
                "Variable_List.B=2",
                "Variable_List.TOKEN=s3cr3t");
        assertThat(mask.event().objects().get("job").get("Submit_arguments")).contains(listed(shown.split(" ")));
    }

    @Test
    void whereWordsAreNotMarkedOffAllAfterTheOptionGoes() {
        var defaults = new ManagementRequest.Attribute(
                "default_qsub_arguments", null, "-r n -v A=two words -h", 0, 0, List.of());
        ManagementRequest directive = new ManagementRequest(2, 0, "head", 0, 0, 0, 0, null, List.of(defaults));
        Event event = new Event(EventType.MANAGEMENT, "root", "head", Map.of(), directive, "");
        assertThat(new DecisionMasker(Decisions.accepted(event))
                        .event()
                        .management()
                        .attribs()
                        .getFirst()
                        .value())
                .isEqualTo("-r n -v ***");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            alice1 may not use proj123 in /home/alice1/x | alice1 may not use proj123 in /home/alice1/x
            HOME=/home/alice1,USER=alice1                | HOME=***,USER=***
            1 of 4 nodes                                 | 1 of 4 nodes
            {'PIN': '4', 'N': '1'} PIN=4 SPIN=4          | {'PIN': '***', 'N': '***'} PIN=*** SPIN=4
            starts 0123456789abcdefgh, I think           | starts ***, I think
            no /opt/software/modules/b                   | no /opt/software/modules/b
            """)
    void messagesStayReadable(String given, String shown) {
        DecisionMasker mask = mask(
                "Account_Name=proj123",
                "Variable_List.PBS_O_HOME=/home/alice1",
                "Variable_List.HOME=/home/alice1",
                "Variable_List.USER=alice1",
                "Variable_List.ACCOUNT=proj123",
                "Variable_List.MODULES=/opt/software/modules/a",
                "Variable_List.KEY=0123456789abcdefghijklmnop",
                "Variable_List.PIN=4",
                "Variable_List.N=1");
        assertThat(mask.message(given)).isEqualTo(shown);
    }

    @Test
    void noValueIsLeftAnywhere() throws IOException {
        Random random = new Random(11);
        for (int round = 0; round < 200; round++) {
            List<String> words = IntStream.range(0, 3)
                    .mapToObj(_ -> "Z" + Long.toString(random.nextLong(1L << 30, Long.MAX_VALUE), 36))
                    .toList();
            String joint = List.of("\\,", "\n", "\\'", "\\\\").get(random.nextInt(4));
            String secret = words.get(0) + joint + words.get(1);
            String added = words.get(2);
            // As a hook would print it, and perhaps across the place where text is cut.
            String text = ".".repeat(random.nextBoolean() ? 0 : DecisionMasker.MAX_TEXT - random.nextInt(40))
                    + secret.replace("\\", "\\\\").replace("\n", "\\n")
                    + added;
            List<Change> changes = List.of(
                    new Change(ObjectKind.JOB, "", "Variable_List.S", secret, added),
                    new Change(ObjectKind.JOB, "", "Account_Name", null, "x" + secret));
            Verdict verdict = random.nextBoolean()
                    ? new Verdict.Rejected(text)
                    : new Verdict.Failed(Verdict.Cause.EXCEPTION, text);
            Outcome outcome = new Outcome(verdict, changes, List.of(LogLine.error(text)), text, false);
            Event event = Decisions.event(
                    EventType.RUNJOB,
                    "Scheduler",
                    "1.head",
                    "Variable_List.S=" + secret,
                    "Submit_arguments=" + listed("-v", "S=" + secret, "--", "tool", secret),
                    "argument_list=" + listed(secret),
                    "comment=Not Running: " + secret,
                    "forward_x11_cookie=Z1");
            Decision.Step step =
                    new Decision.Step("h", outcome, Duration.ZERO, false, List.of("state " + secret), "", 0);
            DecisionEntry entry =
                    DecisionEntry.of(new Decision(event, Optional.of(text), changes, List.of(step)), TIME);
            assertThat(Json.MAPPER.writeValueAsString(entry).replace(entry.time(), ""))
                    .doesNotContain("Z")
                    .doesNotContain(
                            words.stream().map(word -> word.substring(1)).toList());
        }
    }

    @Test
    void aHugeRequestMakesABoundedEntry() throws IOException {
        String[] attributes = IntStream.range(0, 5000)
                .mapToObj(i -> i == 0 ? "Account_Name=" + "a".repeat(1 << 20) : "Variable_List.V" + i + "=value" + i)
                .toArray(String[]::new);
        DecisionEntry entry = DecisionEntry.of(
                Decisions.accepted(Decisions.event(EventType.QUEUEJOB, "alice", "", attributes)), TIME);
        assertThat(Json.MAPPER.writeValueAsString(entry)).hasSizeLessThan(40_000);
    }
}
