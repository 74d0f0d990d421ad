package org.pbshook.daemon.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.posix.NameService;
import org.pbshook.published.Key;
import org.pbshook.published.PublicDirectory;
import org.pbshook.published.PublishedSite;
import org.pbshook.published.RecordWriter;
import org.pbshook.published.Records;
import org.pbshook.published.UserKeys;

/** What a user can read of the published files. The test's own user stands for that user. */
class PublishedRecordsTest {
    private static final String ME = System.getProperty("user.name");
    private static final PublicDirectory.Section SECTION = PublicDirectory.Section.SHARES;

    private PublicDirectory directory;

    @BeforeEach
    void prepare(@TempDir Path scratch) throws IOException {
        directory = new PublicDirectory(scratch.resolve("public"));
        directory.prepare(_ -> {});
    }

    private Records publish(RecordWriter records, String... readers) throws IOException {
        directory.write(SECTION, records, new UserKeys(directory));
        return directory.read(SECTION, List.of(readers));
    }

    private static ShareTree tree(String entity, String group) {
        return new ShareTree(
                FairshareSettings.parse("fairshare_entity: " + entity), ResourceGroup.parse(group), UsageFile.EMPTY);
    }

    private static PbsObject job(String... pairs) {
        Map<String, String> attributes = new HashMap<>();
        Stream.of(pairs).forEach(pair -> attributes.put(pair.split("=")[0], pair.split("=")[1]));
        return new PbsObject(ObjectKind.JOB, attributes.getOrDefault("id", "1.h"), attributes);
    }

    @Test
    void anyNameFindsItsOwnRecordAndNoOther() throws IOException {
        Random random = new Random(1);
        List<String> names = Stream.generate(() -> random.ints(random.nextInt(5), 0, 9)
                        .mapToObj(i -> "a\"\n,]\\[é\u2028".substring(i, i + 1))
                        .collect(Collectors.joining()))
                .distinct()
                .limit(300)
                .toList();
        RecordWriter writer = new RecordWriter();
        names.subList(0, 100).forEach(name -> writer.add(Key.place(name), new Key.Place(1, name)));
        names.subList(100, 200).forEach(name -> writer.addFor(ME, Key.place(name), new Key.Place(1, name)));

        Records mine = publish(writer, ME);
        Records others = directory.read(SECTION, List.of("../site.json", "someone"));
        for (int i = 0; i < names.size(); i++) {
            Optional<Key.Place> place = Optional.of(new Key.Place(1, names.get(i)));
            assertThat(mine.find(Key.place(names.get(i)))).isEqualTo(i < 200 ? place : Optional.empty());
            assertThat(others.find(Key.place(names.get(i)))).isEqualTo(i < 100 ? place : Optional.empty());
        }
        assertThat(Files.getPosixFilePermissions(directory.root().resolve("keys/" + ME)))
                .containsExactly(PosixFilePermission.OWNER_READ);
    }

    @Test
    void privateSharesShowOnlyTheEntitiesThatAUsersJobsWereChargedTo() throws IOException {
        ShareTree tree = tree(
                "Account_Name",
                "mine 1 root 1\ntheirs 2 root 1\nsplit 3 root 1\nsplit:%s 4 split 1\nsplit:x 5 split 1\n"
                        .formatted(ME));
        Set<PbsObject> jobs = Set.of(
                job("euser=" + ME, "Account_Name=mine"),
                job("euser=" + ME, "Account_Name=split:x"),
                job("euser=x", "Account_Name=theirs"));
        Records records = publish(new ShareRecords(new NameService()).of(Map.of("default", tree), jobs, true), ME);

        assertThat(records.find(Key.membership("default", ME)))
                .contains(new Key.Membership(List.of("mine", "split:" + ME)));
        assertThat(records.find(Key.standing("default", "mine"))).isPresent();
        for (String hidden : List.of("theirs", "split", "split:x")) {
            assertThat(records.find(Key.standing("default", hidden))).isEmpty();
        }
    }

    @Test
    void aLoggedGroupCountsOnlyIfTheUserIsInIt() throws IOException {
        Records records = publish(
                new ShareRecords(new NameService())
                        .of(
                                Map.of("default", tree("egroup", "others 1 root 1\n")),
                                Set.of(job("euser=" + ME, "egroup=others")),
                                true),
                ME);

        assertThat(records.find(Key.standing("default", "others"))).isEmpty();
    }

    @Test
    void privateTotalsLeaveOutGroupsAndArrays() throws IOException {
        var cycle = new CycleLog.Cycle(
                1,
                0,
                Map.of(
                        "8.h",
                        "Not Running: Server per-user limit reached on resource mem",
                        "9.h",
                        "Not Running: Server per-group limit reached"));
        List<PbsObject> running = Stream.of("1[].h", "1[1].h", "2.h")
                .map(id -> job("id=" + id, "euser=" + ME, "egroup=g", "queue=q", "Resource_List.mem=1kb"))
                .toList();
        Records records = publish(RunningRecords.of(Map.of("default", cycle), (_, _) -> running, true), ME);

        assertThat(records.find(Key.running("default", "q", "u:" + ME)))
                .contains(new Key.Running(2, Map.of("mem", 2048.0)));
        assertThat(records.find(Key.running("default", "q", "g:g"))).isEmpty();
    }

    @Test
    void oldDataIsLabelledAndANewerVersionIsRefused() throws IOException {
        ZonedDateTime time = ZonedDateTime.parse("2027-01-05T10:00Z");
        directory.write(new PublishedSite(1, time.toString(), "", false, Map.of(), Map.of()));
        PublishedSite site = directory.site().orElseThrow();

        assertThat(site.ageWarning(time.plusSeconds(30).toInstant())).isEmpty();
        assertThat(site.ageWarning(time.plusSeconds(7500).toInstant()).orElseThrow())
                .contains("2 hours 5 minutes old");

        directory.write(new PublishedSite(2, time.toString(), "", false, Map.of(), Map.of()));
        assertThatThrownBy(directory::site).hasMessageContaining("from a newer pbshook");
    }
}
