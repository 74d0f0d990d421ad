package org.pbshook.daemon.spool;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pbshook.accounting.EndConfirmation;
import org.pbshook.model.ClusterException;
import org.pbshook.testing.Damage;

class AccountingFeedTest {
    @TempDir
    Path logs;

    @TempDir
    Path directory;

    private Optional<Boolean> needed = Optional.of(true);
    private AccountingFeed.Confirmer confirmer = (record, _) -> new EndConfirmation.Result.Confirmed(record);
    private AccountingFeed feed;

    @BeforeEach
    void restart() {
        feed = new AccountingFeed(logs, directory, () -> needed, (record, log) -> confirmer.confirm(record, log));
    }

    private static String end(int job) {
        return "01/02/2027 07:05:15;E;%d.head;user=alice queue=workq ctime=5 start=6 end=9 run_count=1\n"
                .formatted(job);
    }

    private void write(String day, String text) throws IOException {
        Files.writeString(logs.resolve(day), text, CREATE, APPEND);
    }

    private List<SpoolReader.Entry> entries() throws IOException {
        feed.poll();
        SpoolReader spool = new SpoolReader(directory);
        List<SpoolReader.Entry> entries = new ArrayList<>();
        for (Optional<SpoolReader.Entry> entry = spool.peek(); entry.isPresent(); entry = spool.peek()) {
            entries.add(entry.get());
            spool.advance();
        }
        spool.pause();
        return entries;
    }

    private List<String> delivered() throws IOException {
        return entries().stream()
                .map(entry -> entry.event().objects().get("job").name() + (entry.redelivery() ? " again" : ""))
                .toList();
    }

    @Test
    void eachEndOfARecordedDayBecomesOneEvent() throws IOException {
        feed.poll();
        Files.copy(Path.of("src/test/resources/recorded/accounting/23.06.log"), logs.resolve("20270102"));
        List<SpoolReader.Entry> entries = entries();
        assertThat(entries).extracting(entry -> entry.event().key()).hasSize(24).doesNotHaveDuplicates();
        assertThat(entries.stream()
                        .map(entry -> entry.event().objects().get("job"))
                        .filter(job -> job.name().equals("8.head"))
                        .map(job -> List.of("run_count", "Exit_status", "substate", "resources_used.walltime").stream()
                                .map(job.attributes()::get)
                                .toList()))
                .containsExactly(List.of("1", "-11", "63", "00:00:04"), List.of("2", "0", "53", "00:00:08"));
    }

    @Test
    void aRequeueThatPbs20LogsTwiceIsOneEvent() throws IOException {
        feed.poll();
        Files.copy(Path.of("src/test/resources/recorded/accounting/20.0.log"), logs.resolve("20270102"));
        assertThat(delivered()).filteredOn(job -> job.startsWith("10.")).containsExactly("10.head", "10.head");
    }

    @Test
    void itStartsAtThePresentAndGoesOnAcrossMidnightsAndRestarts() throws IOException {
        write("20261231", end(0));
        assertThat(delivered()).isEmpty();
        write("20261231", end(1) + end(2).substring(0, 50));
        assertThat(delivered()).containsExactly("1.head");
        write("20261231", end(2).substring(50) + "damaged\n");
        write("20270101", end(3));
        assertThat(delivered()).containsExactly("2.head", "3.head");

        write("20270101", end(4));
        try (var out = new GZIPOutputStream(Files.newOutputStream(logs.resolve("20270101.gz")))) {
            Files.copy(logs.resolve("20270101"), out);
        }
        Files.delete(logs.resolve("20270101"));
        for (int day = 10; day < 20; day++) {
            write("202701" + day, end(day));
        }
        restart();
        needed = Optional.empty();
        assertThat(delivered()).isEmpty();
        needed = Optional.of(true);
        assertThat(delivered()).hasSize(11).startsWith("4.head", "10.head").doesNotHaveDuplicates();
        restart();
        assertThat(delivered()).isEmpty();
    }

    @Test
    void itFollowsAClockThatStepsForwardAndBack() throws IOException {
        feed.poll();
        write("20350101", end(1));
        assertThat(delivered()).containsExactly("1.head");
        write("20270102", end(2));
        assertThat(delivered()).containsExactly("2.head");
    }

    @Test
    void anEndThatWasBeingSpooledAtACrashIsMarkedAsARedelivery() throws IOException {
        feed.poll();
        write("20270102", end(1));
        Files.writeString(directory.resolve("position.json"), """
                {"version": 1, "from": "", "offsets": {"20270102": 0}, "appending": "1.head/5/1/E6"}""");
        write("20270102", end(2));
        restart();
        assertThat(delivered()).containsExactly("1.head again", "2.head");
    }

    @Test
    void aSecondRecordOfOneRunIsPassedOverEvenAfterARestart() throws IOException {
        feed.poll();
        write("20270102", end(1));
        assertThat(delivered()).containsExactly("1.head");
        write("20270102", end(1) + end(1).replace("start=6", "start=7") + end(2));
        restart();
        assertThat(delivered()).containsExactly("2.head");
    }

    @Test
    void anEndWaitsForTheServerAndIsKeptAsideIfThatDeniesIt() throws IOException {
        feed.poll();
        write("20270102", end(1) + end(2));
        confirmer = (_, _) -> {
            throw ClusterException.outage("down", new IOException());
        };
        assertThatThrownBy(feed::poll).hasMessage("down");
        confirmer = (record, _) -> record.id().equals("1.head")
                ? new EndConfirmation.Result.Denied("it is running")
                : new EndConfirmation.Result.Confirmed(record);
        assertThat(delivered()).containsExactly("2.head");
        assertThat(directory.resolve("unconfirmed")).content().hasLineCount(1).contains(";E;1.head;user=alice");

        confirmer = (record, _) -> new EndConfirmation.Result.Confirmed(record);
        write("20270102", end(1));
        assertThat(delivered()).containsExactly("1.head");
    }

    static Stream<Arguments> damagedPositions() {
        String position = "{\"version\":1,\"from\":%s,\"offsets\":%s,\"appending\":\"\"}";
        return Stream.concat(
                        Damage.ofAnyJson(),
                        Stream.of(
                                position.formatted("\"99999999\"", "{}"),
                                position.formatted(null, "{}"),
                                position.formatted("\"\"", null),
                                position.formatted("\"\"", "{\"20270102\":-7}"),
                                position.formatted("\"\"", "{\"20270102\":null}"),
                                position.formatted("\"\"", "{\"20270102\":200}"),
                                position.formatted("\"\"", "{\"20270102\":99999}")))
                .flatMap(damage -> Stream.of(Arguments.of(damage, true), Arguments.of(damage, false)));
    }

    @ParameterizedTest
    @MethodSource("damagedPositions")
    void aDamagedPositionLosesNoEndAndRepeatsNone(String damage, boolean withCopy) throws IOException {
        write("20270102", end(0));
        feed.poll();
        write("20270102", end(1));
        assertThat(delivered()).containsExactly("1.head");
        write("20270102", end(2));
        write("20270103", end(3));
        Damage.put(directory.resolve("position.json"), damage);
        if (!withCopy) {
            Files.delete(directory.resolve("position.copy.json"));
        }
        restart();
        assertThat(delivered()).containsExactly("2.head", "3.head");
    }

    @Test
    void endsWhileNoHookWantedThemAreNotDeliveredLater() throws IOException {
        feed.poll();
        needed = Optional.of(false);
        write("20270102", end(1));
        assertThat(delivered()).isEmpty();
        needed = Optional.of(true);
        feed.poll();
        write("20270102", end(2));
        assertThat(delivered()).containsExactly("2.head");
    }

    @Test
    void aNewerPositionIsRefused() throws IOException {
        Files.writeString(directory.resolve("position.json"), "{\"version\": 2, \"more\": 1}");
        assertThatIOException().isThrownBy(feed::poll).withMessageEndingWith("is from a newer pbshook (version 2)");
    }
}
