package org.pbshook.live.fairshare;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.LoggedJob;
import org.pbshook.accounting.MergedLogs;
import org.pbshook.testing.Await;

/** Job ends come from jobobit or, before PBS 22.05, from the accounting log. Either way they are the same. */
class JobEndsLiveTest extends FairshareFixture {
    private static final String SHOWN =
            "euser egroup Account_Name project Job_Name queue ctime stime run_count Exit_status substate array_index";

    @Test
    void eachEndIsChargedOnceThroughRerunsArraysAndAKilledDaemon() throws Exception {
        Path seen = scratch.resolve("seen");
        configure("", "alice 10 root 1\ncarol 11 root 1\n", Map.of("carol", 1000.0));
        setCpus(4);
        daemon().drop("count.py", """
                # hook: event=jobobit
                import pbs
                from pbshook import fairshare
                job = pbs.event().job
                fairshare.add("carol", 10)
                if "[]" not in job.id:
                    with open("%s", "a") as file:
                        print(job.id, *(getattr(job, name) for name in "%s".split()), file=file)
                """.formatted(seen, SHOWN));
        Await.until(() -> assertThat(daemon().status().problems()).isEmpty());
        String rerun = sleep("alice", 10, "-A it's");
        Await.until(() -> assertThat(pbs.job(rerun)).containsEntry("substate", "42"));
        pbs.run("root", "qrerun", rerun).require();
        Await.until(() -> assertThat(Files.readAllLines(seen)).hasSize(1));

        daemon().kill();
        String array = sleep("alice", 1, "-J 1-3 -P deep");
        Await.until(() -> assertThat(select()).isEmpty());
        pbs.restart();
        daemon().start();
        Await.until(
                () -> assertThat(Files.readAllLines(seen).stream().distinct()).hasSize(5));
        Await.until(() -> {
            settle();
            assertThat(usage("carol")).isEqualTo(1060);
        });

        Map<String, String> logged = new HashMap<>();
        Path today = pbs.conf
                .home()
                .resolve("server_priv/accounting")
                .resolve(DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.now()));
        try (MergedLogs logs = new MergedLogs(List.of(today))) {
            logs.read(
                    record -> {
                        boolean ours = record.id().equals(rerun)
                                || (record.isSubjob() && record.arrayId().equals(array));
                        if (ours && AccountingRecord.endsRun(record.type())) {
                            logged.put(LoggedJob.keyOfEnd(record), shown(record));
                        }
                    },
                    _ -> {},
                    _ -> {});
        }
        assertThat(Files.readAllLines(seen)).hasSameElementsAs(logged.values());

        boolean fromTheLog = !daemon().status().events().contains("jobobit");
        assertThat(pbs.run("alice", "qsub", "-h", "-A", "a\nb").output().contains("must not hold a line break"))
                .isEqualTo(fromTheLog);
    }

    private static String shown(AccountingRecord record) {
        Map<String, String> job = LoggedJob.attributes(record);
        StringBuilder line = new StringBuilder(record.id());
        for (String name : SHOWN.split(" ")) {
            line.append(' ').append(job.getOrDefault(name, "None"));
        }
        return line.toString();
    }
}
