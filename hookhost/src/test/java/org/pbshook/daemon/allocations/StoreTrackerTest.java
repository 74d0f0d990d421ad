package org.pbshook.daemon.allocations;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.allocations.Admission;
import org.pbshook.allocations.AllocationSettings;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Grants;
import org.pbshook.allocations.History;
import org.pbshook.allocations.JobCost;
import org.pbshook.allocations.Members;
import org.pbshook.allocations.NewGrant;
import org.pbshook.allocations.Origin;
import org.pbshook.allocations.Pricing;
import org.pbshook.allocations.Project;
import org.pbshook.allocations.Validity;
import org.pbshook.config.Setting;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;

class StoreTrackerTest implements ServerJobs {
    private static final long HOUR = 3_600_000;
    private static final Pricing PRICING = new Pricing(AllocationSettings.of(Setting.NONE), ResourceTable.BUILT_IN);

    @TempDir
    private Path logs;

    private final Map<String, PbsObject> jobs = new HashMap<>();
    private final List<String> woken = new ArrayList<>();
    private Instant now = Instant.parse("2027-03-10T12:00:00Z");
    private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
    private boolean hasAllEnds = true;
    private int requests;
    private AllocationStore store;
    private EndRecords ends;
    private StoreTracker tracker;

    @BeforeEach
    void start() throws IOException {
        store = AllocationStore.inMemory();
        ends = new EndRecords(logs, clock);
        tracker = new StoreTracker(store, this, ends, clock);
        grant(10);
    }

    @AfterEach
    void close() throws IOException {
        store.close();
    }

    @Override
    public Map<String, PbsObject> find(Collection<String> ids, List<String> attributes) {
        requests++;
        return ids.stream().filter(jobs::containsKey).collect(Collectors.toMap(id -> id, jobs::get));
    }

    @Override
    public List<PbsObject> list(String attribute) {
        requests++;
        return List.copyOf(jobs.values());
    }

    @Override
    public void wake(List<String> ids, Instant time) {
        woken.addAll(ids);
        ids.forEach(id -> put(id, "job_state=Q"));
    }

    private void grant(long hours) throws IOException {
        NewGrant grant = new NewGrant(
                "p", hours * HOUR, Members.ANYONE, new Validity(LocalDate.EPOCH, Optional.empty()), "", "");
        new Grants(store).add(grant, new Origin(ZonedDateTime.now(clock), "root", "", ""));
    }

    /** Adds a job of 4 cpu-hours, or changes it. */
    private PbsObject put(String id, String... settings) {
        Map<String, String> attributes = new HashMap<>(
                jobs.containsKey(id)
                        ? jobs.get(id).attributes()
                        : Map.of(
                                "project",
                                "p",
                                "Job_Owner",
                                "alice@login",
                                "ctime",
                                Long.toString(now.getEpochSecond()),
                                "job_state",
                                "Q",
                                "Resource_List.ncpus",
                                "2",
                                "Resource_List.walltime",
                                "02:00:00"));
        Stream.of(settings).map(each -> each.split("=")).forEach(each -> attributes.put(each[0], each[1]));
        jobs.put(id, new PbsObject(ObjectKind.JOB, id, attributes));
        return jobs.get(id);
    }

    private Optional<String> submit(String key) throws IOException {
        JobCost cost = new JobCost("p", "alice", BigDecimal.TWO, 7200L, 1);
        return new Admission(store).reserve(new Pricing.Request(cost, null), key, "", ZonedDateTime.now(clock));
    }

    private Optional<String> start(PbsObject job) throws IOException {
        return new Admission(store).start(job, PRICING.of(job), ZonedDateTime.now(clock));
    }

    /** Lets time pass, after the logs have named some jobs. */
    private void pass(int seconds, String... named) throws IOException {
        tracker.noteChanges(Set.of(named), false);
        for (int i = 0; i < seconds; i++) {
            now = now.plusSeconds(1);
            tracker.poll(PRICING, () -> {}, () -> hasAllEnds);
        }
    }

    private long reservedHours() throws IOException {
        return store.projects().require("p").reserved() / HOUR;
    }

    private List<History.Change> changes(History.Kind kind) throws IOException {
        List<History.Change> changes = new ArrayList<>();
        store.history().forEach(Optional.empty(), 0, entry -> changes.add(entry.change()));
        return changes.stream().filter(change -> change.kind() == kind).toList();
    }

    private void logEnd(String id, long start, String walltime) throws IOException {
        String line =
                "%s;R;%s;user=alice queue=workq ctime=1 start=%d exec_host=n/0 session=1 end=%d Exit_status=-11 resources_used.walltime=%s run_count=1%n"
                        .formatted(
                                DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm:ss")
                                        .format(ZonedDateTime.now(clock)),
                                id,
                                start,
                                now.getEpochSecond(),
                                walltime);
        Files.writeString(
                logs.resolve(DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.now(clock))),
                line,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    @Test
    void aSubmissionBecomesItsJobOrIsFreedWithinTenSeconds() throws IOException {
        pass(1);
        assertThat(List.of(submit("a"), submit("b"), submit("b"))).allMatch(Optional::isEmpty);
        assertThat(submit("c").orElseThrow()).contains("has 2 available");
        put("1.head");
        pass(1, "1.head");
        assertThat(reservedHours()).isEqualTo(8);
        pass(8);
        assertThat(reservedHours()).isEqualTo(4);
    }

    @Test
    void jobsFromBeforeAreTakenInAndAnIdleServerIsThenLeftAlone() throws IOException {
        put("1.head", "job_state=R", "substate=42", "run_count=1", "stime=5");
        put("2[].head", "job_state=B", "array_indices_submitted=1-9", "array_indices_remaining=3-7:2");
        put("3.head", "project=other");
        pass(1);
        assertThat(reservedHours()).isEqualTo(16);
        assertThat(changes(History.Kind.REPAIR)).isEmpty();
        int before = requests;
        pass(700);
        assertThat(requests).isEqualTo(before);
    }

    @Test
    void aDeletionMakesTheArraysBeLookedAt() throws IOException {
        put("2[].head", "array_indices_remaining=1-2");
        pass(1);
        put("2[].head", "array_indices_remaining=2");
        tracker.noteChanges(Set.of(), true);
        pass(3);
        assertThat(reservedHours()).isEqualTo(4);
    }

    @Test
    void thePeriodicCheckRepairsAndReportsWhatNoLogHasTold() throws IOException {
        put("1.head");
        pass(1);
        jobs.clear();
        put("2.head", "Resource_List.ncpus=1");
        pass(601, "9.head");
        assertThat(reservedHours()).isEqualTo(2);
        assertThat(changes(History.Kind.REPAIR))
                .extracting(History.Change::detail)
                .containsOnly("freed 4 hours", "reserved 2 hours");
    }

    @Test
    void aStartThatFailsWithoutARecordIsFreed() throws IOException {
        pass(1);
        start(put("1.head"));
        put("1.head", "job_state=R", "substate=41", "run_count=1");
        pass(1, "1.head");
        put("1.head", "job_state=Q");
        pass(9);
        assertThat(store.projects().require("p"))
                .extracting(Project::reserved, Project::running)
                .containsExactly(4 * HOUR, 0L);
    }

    @Test
    void anEndIsChargedFromTheLogOnlyWhenNoEventIsOnItsWay() throws IOException {
        pass(1);
        start(put("1.head"));
        long start = now.getEpochSecond();
        now = now.plus(Duration.ofHours(13));
        logEnd("1.head", start, "01:30:00");
        logEnd("1.head", start, "00:00:00");
        jobs.clear();
        hasAllEnds = false;
        pass(20, "1.head");
        assertThat(reservedHours()).isEqualTo(4);
        hasAllEnds = true;
        pass(3);
        assertThat(reservedHours()).isZero();
        assertThat(changes(History.Kind.CHARGE))
                .extracting(History.Change::amount, History.Change::user)
                .containsExactly(Assertions.tuple(-3 * HOUR, "alice"));
    }

    @Test
    void aDeferredJobIsWokenWhenHoursComeUnlessItsOwnerHasSetAnotherTime() throws IOException {
        Instant until = now.plus(Admission.DEFERRAL);
        for (String id : List.of("1.head", "2.head")) {
            PbsObject job = put(id, "Resource_List.ncpus=6");
            assertThat(start(job).orElseThrow()).contains("it needs 12, and 10 are left");
            new Admission(store).defer(job, PRICING.of(job), until);
            put(id, "job_state=W", "Execution_Time=" + until.getEpochSecond());
        }
        pass(5);
        put("2.head", "Execution_Time=" + until.plusSeconds(60).getEpochSecond());
        pass(1, "2.head");
        assertThat(woken).isEmpty();
        grant(100);
        pass(10);
        assertThat(woken).containsExactly("1.head");
    }
}
