package org.pbshook.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;

class EndConfirmationTest {
    private static final String NOON = "01/02/2027 12:00:00";

    private final Map<String, PbsObject> jobs = new HashMap<>();
    private String logEvents = "511";

    @TempDir
    Path home;

    private Path accounting;
    private Path serverLog;
    private EndConfirmation confirmation;

    private final class Server implements Cluster {
        @Override
        public ServerFacts facts() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Optional<PbsObject> find(ObjectKind kind, String name) {
            return kind == ObjectKind.SERVER
                    ? Optional.of(new PbsObject(kind, "head", Map.of("log_events", logEvents)))
                    : Optional.ofNullable(jobs.get(name));
        }

        @Override
        public List<PbsObject> list(ObjectKind kind, String queue) {
            throw new UnsupportedOperationException();
        }
    }

    @BeforeEach
    void prepare() throws IOException {
        accounting = Files.writeString(home.resolve("20270102"), "01/02/2027 09:00:00;Q;1.head;queue=workq\n");
        serverLog = Files.createDirectory(home.resolve("server_logs")).resolve("20270102");
        log("08:00:00");
        confirmation = new EndConfirmation(new Server(), serverLog.getParent());
    }

    private void log(String opened, String... jobLines) throws IOException {
        StringBuilder text = new StringBuilder("01/02/2027 " + opened + ";0002;Server@head;Svr;Log;Log opened\n");
        List.of(jobLines).forEach(line -> text.append(NOON + ";0010;Server@head;Job;" + line + "\n"));
        Files.writeString(serverLog, text);
    }

    private void job(String id, String attributes) {
        Map<String, String> values = new HashMap<>();
        List.of(attributes.split(" ")).forEach(pair -> values.put(pair.split("=")[0], pair.split("=")[1]));
        jobs.put(id, new PbsObject(ObjectKind.JOB, id, values));
    }

    private static String record(char type, String id) {
        return "%s;%c;%s;user=alice queue=workq ctime=5 start=6 end=9 resources_used.cput=99:00:00 run_count=1"
                .formatted(NOON, type, id);
    }

    private Optional<AccountingRecord> confirmed(String line) throws IOException {
        return confirmation.confirm(AccountingRecord.parse(line), accounting)
                        instanceof EndConfirmation.Result.Confirmed(var record)
                ? Optional.of(record)
                : Optional.empty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            E | 7.head      | job_state=F exec_vnode=n run_count=1               |                         | true
            E | 7.head      | job_state=R exec_vnode=n run_count=1               | 7.head;Exit_status=0    | false
            E | 7.head      | job_state=Q                                        |                         | false
            E | 7.head      | job_state=F                                        |                         | false
            E | 7.head      |                                                    | 7.head;Exit_status=0    | true
            E | 7.head      |                                                    | 7.head;Unknown Job Id   | false
            E | 7.head      |                                                    | 7.head;dequeuing from q | false
            E | 7[1].head   | job_state=X                                        | 7[1].head;Exit_status=0 | true
            E | 7[1].head   | job_state=X                                        |                         | false
            E | 7[1].head   | job_state=R exec_vnode=n run_count=1               |                         | false
            E | 7[1].head   | job_state=Q                                        | 7[1].head;Exit_status=0 | true
            E | 7[].head    | job_state=B stime=6                                | 7[1].head;Exit_status=0 | false
            E | 7[].head    | job_state=F stime=6                                |                         | true
            E | 7[].head    |                                                    | 7[1].head;Exit_status=0 | true
            E | 7[1-9].head |                                                    |                         | false
            R | 7.head      | job_state=Q run_count=1 run_version=1              |                         | true
            R | 7.head      | job_state=R exec_vnode=n run_count=2 run_version=2 |                         | true
            R | 7.head      | job_state=F run_count=1 run_version=1              |                         | true
            R | 7.head      | job_state=R exec_vnode=n run_count=1 run_version=1 |                         | false
            R | 7.head      | job_state=F exec_vnode=n run_count=1 run_version=1 |                         | false
            R | 7.head      | job_state=Q run_count=5                            |                         | false
            R | 7.head      |                                                    | 7.head;Job Rerun at ... | true
            R | 7.head      |                                                    |                         | false
            """)
    void anEndCountsOnlyIfTheServerShowsIt(char type, String id, String status, String line, boolean counts)
            throws IOException {
        if (status != null) {
            job(id, status);
        }
        if (line != null) {
            log("08:00:00", line);
        }
        assertThat(confirmed(record(type, id)).isPresent()).isEqualTo(counts);
    }

    @Test
    void theServersValuesReplaceThoseOfTheRecord() throws IOException {
        job("7.head", "job_state=F exec_vnode=n run_count=2 euser=bob ctime=1 stime=3 resources_used.mem=1kb");
        AccountingRecord record = confirmed(record('E', "7.head")).orElseThrow();
        assertThat(LoggedJob.keyOfEnd(record)).isEqualTo("7.head/1/2/E3");
        assertThat(LoggedJob.attributes(record))
                .containsEntry("euser", "bob")
                .containsEntry("resources_used.mem", "1kb")
                .doesNotContainKey("resources_used.cput");
    }

    @Test
    void oneLoggedExitConfirmsOneEnd() throws IOException {
        log("08:00:00", "7.head;Exit_status=0");
        assertThat(confirmed(record('E', "7.head"))).isPresent();
        assertThat(confirmed(record('E', "7.head").replace("ctime=5", "ctime=4")))
                .isEmpty();
        assertThat(confirmed(record('E', "7.head"))).isPresent();
    }

    @Test
    void aForgottenJobCountsIfTheLogCannotTell() throws IOException {
        assertThat(confirmed(record('E', "7.head").replace("12:00", "01:00"))).isEmpty();
        logEvents = "7";
        assertThat(confirmed(record('E', "7.head"))).isPresent();
        logEvents = "511";
        log("13:00:00");
        assertThat(confirmed(record('E', "7.head"))).isPresent();
        Files.delete(serverLog);
        assertThat(confirmed(record('E', "7.head"))).isPresent();
    }
}
