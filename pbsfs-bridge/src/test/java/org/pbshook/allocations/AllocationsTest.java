package org.pbshook.allocations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.config.Setting;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;
import org.pbshook.shares.JobAttributes;
import org.pbshook.usage.Period;

/** Grants, reservations and charges, without a server. */
class AllocationsTest {
    private static final long HOUR = 3_600_000;
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2027-03-10T12:00Z");
    private static final LocalDate TODAY = NOW.toLocalDate();
    private static final Origin ROOT = new Origin(NOW, "root", "", "");
    private static final Pricing PRICING = new Pricing(AllocationSettings.of(Setting.NONE), ResourceTable.BUILT_IN);

    private final AllocationStore store = AllocationStore.inMemory();
    private final Grants grants = new Grants(store);
    private final Charges charges = new Charges(store);

    AllocationsTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        store.close();
    }

    /** Days count from today. */
    private void grant(long hours, int from, int until) throws IOException {
        Validity validity = new Validity(TODAY.plusDays(from), Optional.of(TODAY.plusDays(until)));
        grants.add(new NewGrant("p", hours * HOUR, Members.ANYONE, validity, "", ""), ROOT);
    }

    private static PbsObject job(String id, String... settings) {
        Map<String, String> attributes = new HashMap<>(Map.of(
                "project",
                "p",
                "Job_Owner",
                "alice@login",
                "ctime",
                "1",
                "job_state",
                "Q",
                "Resource_List.ncpus",
                "1"));
        Stream.of(settings).map(each -> each.split("=")).forEach(each -> attributes.put(each[0], each[1]));
        return new PbsObject(ObjectKind.JOB, id + ".head", attributes);
    }

    /** A run that ends now. */
    private Optional<History.Entry> run(String id, long hours, String... settings) throws IOException {
        List<String> all = new ArrayList<>(List.of(
                "stime=" + NOW.minusHours(hours).toEpochSecond(), "resources_used.walltime=" + hours + ":00:00"));
        all.addAll(List.of(settings));
        EndedRun ended = EndedRun.of(job(id, all.toArray(String[]::new)), NOW.toInstant())
                .orElseThrow();
        return charges.charge(ended, BigDecimal.ONE, PRICING, ZoneOffset.UTC, "test");
    }

    private Project project() throws IOException {
        return store.projects().require("p");
    }

    private List<Long> spentHours() throws IOException {
        return project().grants().stream()
                .sorted(Comparator.comparing(Grant::id))
                .map(grant -> grant.spent() / HOUR)
                .toList();
    }

    @Test
    void theGrantThatExpiresFirstIsSpentFirstAndRefundedLast() throws IOException {
        grant(10, 0, 90);
        grant(4, 0, 5);
        grant(10, 1, 2);
        run("1", 6);
        assertThat(spentHours()).containsExactly(2L, 4L, 0L);
        assertThat(project().available(TODAY)).isEqualTo(8 * HOUR);

        charges.refund("1", Optional.of(3 * HOUR), ROOT);
        assertThat(spentHours()).containsExactly(0L, 3L, 0L);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> charges.refund("1.head", Optional.of(4 * HOUR), ROOT))
                .withMessageContaining("3 hours left to refund");
    }

    @Test
    void aGrantThatExpiresDuringARunPaysForIt() throws IOException {
        grant(100, -30, -1);
        grant(100, 0, 30);
        run("1", 20);
        run("2", 2);
        assertThat(spentHours()).containsExactly(20L, 2L);
    }

    @Test
    void anOverrunIsADebtThatTheNextGrantPays() throws IOException {
        grant(4, 0, 5);
        run("1", 6);
        assertThat(project().available(TODAY)).isEqualTo(-2 * HOUR);
        grant(10, 6, 9);
        new JobUpdates(store, PRICING).payDebts(TODAY.plusDays(6));
        assertThat(spentHours()).containsExactly(4L, 2L);
        assertThat(project().available(TODAY.plusDays(6))).isEqualTo(8 * HOUR);
    }

    @Test
    void aRunIsChargedOnceEvenIfItsOwnerSetsTheRunCountBack() throws IOException {
        grant(100, 0, 5);
        assertThat(run("1", 2, "run_count=1")).isPresent();
        assertThat(run("1", 2, "run_count=1")).isEmpty();
        assertThat(run("1", 1, "run_count=1")).isPresent();
        assertThat(spentHours()).containsExactly(3L);
    }

    @Test
    void aRunWithoutReportedUseCostsItsTimeUpToItsWalltime() {
        Function<String, Long> seconds = walltime -> EndedRun.of(
                        job("1", "stime=1000", "obittime=1090", "Resource_List.walltime=" + walltime), NOW.toInstant())
                .orElseThrow()
                .seconds();
        assertThat(seconds.apply("01:00:00")).isEqualTo(90);
        assertThat(seconds.apply("00:01:00")).isEqualTo(60);
    }

    @ParameterizedTest
    @CsvSource({"obittime=1011, 11", "obittime=9000, 11", "resources_used.walltime=00:00:07, 7"})
    void theAccountingRecordCompletesAnEndWithinASecondOfItsEvent(String logged, long seconds) {
        Function<String, EndedRun> ended = setting ->
                EndedRun.of(job("1", "stime=1000", setting), NOW.toInstant()).orElseThrow();

        assertThat(ended.apply("obittime=1010")
                        .withWalltimeOf(ended.apply(logged))
                        .seconds())
                .isEqualTo(seconds);
    }

    @Test
    void aRefundFindsExactlyTheNamedJob() throws IOException {
        grant(1000, -9, 5);
        run("1", 50, "ctime=0");
        run("1", 1);
        run("12", 2);
        run("2[1]", 4);
        run("2[10]", 8);
        run("2[2]", 16);
        for (var each : List.of(Map.entry("1", 1L), Map.entry("2[1]", 4L), Map.entry("2[].head", 24L))) {
            assertThat(charges.refund(each.getKey(), Optional.empty(), ROOT).stream()
                            .mapToLong(entry -> entry.change().amount())
                            .sum())
                    .isEqualTo(each.getValue() * HOUR);
        }
        assertThatIllegalArgumentException().isThrownBy(() -> charges.refund("12.other", Optional.empty(), ROOT));
    }

    @Test
    void aKeyMakesARepeatDoNothingAndRefusesADifferentChange() throws IOException {
        grant(10, 0, 5);
        Origin keyed = new Origin(NOW, "root", "", "k");
        assertThat(grants.adjust(1, HOUR, days -> days, keyed)).isPresent();
        assertThat(grants.adjust(1, HOUR, days -> days, keyed)).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> grants.adjust(1, 2 * HOUR, days -> days, keyed))
                .withMessageContaining("a different change");
        assertThat(project().granted(TODAY)).isEqualTo(11 * HOUR);
    }

    @Test
    void theForecastSpendsGrantsInOrderAndKnowsOfExpiry() throws IOException {
        grant(100, 0, 4);
        grant(100, 0, 365);
        assertThat(Balance.runsOut(project(), TODAY, 10 * HOUR)).contains(TODAY.plusDays(15));
        assertThat(Balance.runsOut(project(), TODAY, 100 * HOUR)).contains(TODAY.plusDays(2));
        assertThat(Balance.runsOut(project(), TODAY, HOUR / 10)).isEmpty();
        assertThat(Balance.runsOut(project(), TODAY, 0)).isEmpty();
        run("1", 12);
        assertThat(Balance.of(project(), store, NOW.plusDays(4)).dailyUse()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1500 | 1500
            2.5 | 2.5
            2,5 | 2.5
            0.125 | 0.125
            1,500,000 | 1500000
            1,500.25 | 1500.25
            -3 | -3
            """)
    void hoursAreReadAsPeopleWriteThem(String text, double hours) {
        assertThat(Hours.of(Hours.parse(text))).isEqualTo(hours);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1,500", "1.500", "1e9", "NaN", "", "10h", "1000000001"})
    void doubtfulHoursAreRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Hours.parse(text)).withMessageContaining(text);
    }

    @Test
    void aStoreOfVersion1StillOpens(@TempDir Path directory) throws IOException {
        Path file =
                Files.copy(Path.of("src/test/resources/allocations-1/allocations.db"), directory.resolve("copy.db"));
        try (AllocationStore old = AllocationStore.open(file)) {
            assertThat(old.projects().all()).extracting(Project::name).containsExactly("climate", "open");
            assertThat(old.projects().require("climate"))
                    .extracting(
                            each -> each.members().toString(),
                            Project::reserved,
                            each -> each.grants().getFirst().amount())
                    .containsExactly("@bob,alice", 2 * HOUR, 110 * HOUR);
            assertThat(old.history().charged("climate", Period.ALWAYS)).isPositive();
        }
    }

    /** Jobs come, start, end, are requeued and are deleted, with no regard for what was refused at submission. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void noSequenceOfEventsOverspendsOrLeaks(int seed) throws IOException {
        Random random = new Random(seed);
        grant(300, -9, 5);
        grant(200, -9, 50);
        JobUpdates updates = new JobUpdates(store, PRICING);
        Map<String, PbsObject> server = new TreeMap<>();
        long used = 0;
        for (int step = 0; step < 400; step++) {
            String id = Integer.toString(random.nextInt(25));
            PbsObject job = server.get(id);
            if (job == null) {
                server.put(
                        id,
                        job(id, "ctime=" + step, "Resource_List.walltime=%d:00:00".formatted(1 + random.nextInt(20))));
            } else if (JobAttributes.hasStarted(job)) {
                long hours = random.nextLong(1 + JobAttributes.walltime(job).orElseThrow() / 3600);
                run(
                        id,
                        hours,
                        "ctime=" + job.get("ctime").orElseThrow(),
                        "run_count=" + job.get("run_count").orElseThrow());
                used += hours * HOUR;
                server.compute(id, (_, old) -> random.nextInt(4) == 0 ? with(old, "job_state", "Q") : null);
            } else if (random.nextInt(5) == 0) {
                server.remove(id);
            } else if (new Admission(store).start(job, PRICING.of(job), NOW).isEmpty()) {
                String count =
                        Long.toString(1 + Long.parseLong(job.get("run_count").orElse("0")));
                server.put(id, with(with(job, "job_state", "R"), "run_count", count));
            }
            assertThat(updates.update(id + ".head", Optional.ofNullable(server.get(id)), Long.MAX_VALUE)
                            .runsOver())
                    .isEmpty();
            assertThat(project().spent(TODAY)).isEqualTo(used).isLessThanOrEqualTo(500 * HOUR);
            assertThat(project().reserved())
                    .isEqualTo(server.values().stream()
                            .mapToLong(each -> PRICING.of(each).total())
                            .sum());
        }
        assertThat(used).isGreaterThan(400 * HOUR);
    }

    private static PbsObject with(PbsObject job, String key, String value) {
        Map<String, String> attributes = new HashMap<>(job.attributes());
        attributes.put(key, value);
        return new PbsObject(job.kind(), job.name(), attributes);
    }
}
