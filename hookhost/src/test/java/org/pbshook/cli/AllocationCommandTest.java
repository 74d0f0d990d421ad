package org.pbshook.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.testing.DaemonProcess;

/** {@code allocation}, and grants in {@code try}, {@code test} and {@code replay}. */
class AllocationCommandTest {
    private static final Path SAMPLES = Path.of(System.getProperty("pbshook.samples"));

    @TempDir
    private Path directory;

    private Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    private Console offline(String line) throws IOException {
        for (String file : List.of("allocations.py", "allocations.yaml")) {
            Files.copy(SAMPLES.resolve(file), directory.resolve(file), StandardCopyOption.REPLACE_EXISTING);
        }
        return Console.of(line.replace("DIR", directory.toString()));
    }

    private String allocation(int status, String line) throws Exception {
        Path conf = write("pbs.conf", "PBS_SERVER=head\nPBS_EXEC=%1$s\nPBS_HOME=%1$s\n".formatted(directory));
        Process process = DaemonProcess.pbshook(conf, ("allocation " + line).split(" "))
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(status);
        return output;
    }

    @Test
    void grantsAreGivenAdjustedAndListedAndBadInputChangesNothing() throws Exception {
        assertThat(allocation(0, "grant climate 100 --members root --why bought"))
                .contains("Grant 1: 100 cpu-hours");
        assertThat(allocation(0, "adjust climate -30")).contains("has 70 cpu-hours available");
        assertThat(allocation(2, "grant climate -5")).contains("negative hours");
        assertThat(allocation(2, "members climate --remove root")).contains("--anyone");
        Path bad = write("bad.csv", "project,hours,members\nbio,5,\nchem,5,no-such-user\n");
        assertThat(allocation(2, "load " + bad)).contains("bad.csv:3: unknown member: there is no user no-such-user");
        assertThat(allocation(2, "load " + write("twice.csv", "project,hours\nbio,5\nbio,5\n")))
                .contains("repeats an earlier row");
        Path good = write("good.csv", "project,hours\nclimate,5\n");
        assertThat(allocation(0, "load " + good)).contains("Added 1 grant");
        assertThat(allocation(0, "load " + good)).contains("Added 0 grants");

        assertThat(allocation(0, "list --json").lines())
                .singleElement()
                .asString()
                .contains("\"project\":\"climate\",\"granted\":75.0,\"spent\":0.0,\"reserved\":0.0,\"available\":75.0");
        assertThat(allocation(0, "history"))
                .hasLineCount(4)
                .contains("members root; bought", System.getProperty("user.name"));
    }

    @Test
    void tryTakesGrantsFromAFile() throws IOException {
        write("grants.csv", "project,hours\nclimate,3\n");
        Console tried = offline("try --hooks DIR --grants DIR/grants.csv -- -P climate -l ncpus=2,walltime=2:00:00");
        assertThat(tried.out()).contains("needs 4 cpu-hours, and project climate has 3 available");
    }

    @Test
    void replayTellsWhatGrantsWouldHaveRefused() throws IOException {
        String job =
                "user=ann project=climate queue=workq ctime=1798761600 Resource_List.ncpus=2 Resource_List.select=1:ncpus=2 Resource_List.walltime=02:00:00";
        String run = " start=1798761660 exec_host=n/0*2 exec_vnode=(n:ncpus=2)";
        write("log", """
                01/01/2027 00:00:00;Q;1.head;JOB
                01/01/2027 00:00:10;Q;2.head;JOB
                01/01/2027 00:01:00;S;1.head;JOBRUN
                01/01/2027 00:31:00;E;1.head;JOBRUN end=1798763460 Exit_status=0 resources_used.walltime=00:30:00 run_count=1
                01/01/2027 00:32:00;Q;3.head;JOB
                01/01/2027 00:33:00;D;3.head;requestor=ann@login
                01/01/2027 00:34:00;Q;4.head;JOB
                01/01/2027 00:35:00;Q;5.head;JOB
                """.replace("JOB", job).replace("RUN", run));
        write("grants.csv", "project,hours,members\nclimate,5,ann\n");
        Console replayed = offline("replay --hooks DIR --grants DIR/grants.csv --list DIR/log");
        assertThat(replayed.out()
                        .lines()
                        .filter(line -> line.matches(".*[0-9]\\.head.*"))
                        .limit(2))
                .satisfiesExactly(
                        line -> assertThat(line).contains("2.head", "0 spent, 4 reserved"),
                        line -> assertThat(line).contains("5.head", "1 spent, 4 reserved"));
    }

    @Test
    void ratesRerunsArraysAndOtherHooksCountAsOnAServer() throws IOException {
        write("later.js", """
                // hook: event=queuejob,runjob order=999
                const e = pbs.event();
                if (e.job.Job_Name === (e.type === pbs.RUNJOB ? "stays" : "bad")) e.reject("no");
                """);
        write("a.cases", """
                setup
                  grant p 100
                case rates
                  config allocations {rates: {ngpus: 8, mem: 0.5}, queue_rates: {large: 2}}
                  qsub -P p -q gpu -l select=2:ncpus=1:ngpus=1:mem=2gb,walltime=01:00:00 => allocation/p/reserved=20
                  qsub -P p -q large -l select=4:ngpus=1:mem=2gb,walltime=02:00:00 => reject "needs 160"
                  qsub -P p -l mem=2gb,walltime=30:00:00 => allocation/p/reserved=80
                  qmove large JOB => reject "needs 60 more"
                case by account
                  config allocations {project_from: account}
                  qsub -A p:alice -l walltime=01:00:00 => allocation/p/reserved=1
                  qsub -P p -l walltime=999:00:00 => accept
                case a rerun is charged and reserved again
                  qsub -P p -l walltime=60:00:00
                  qrun JOB
                  wait 50:00:00
                  qrerun JOB => allocation/p/spent=50 allocation/p/available=-10
                  qrun JOB => reject "it needs 60, and 50 are left" job_state=W
                  qalter -l walltime=55:00:00 JOB => allocation/p/reserved=55
                case subjobs
                  qsub -P p -J 1-10 -l walltime=02:00:00
                  qrun 0[1] => allocation/p/reserved=20
                  qdel 0[2] => allocation/p/reserved=18
                  wait 01:00:00
                  end 0[1] => allocation/p/reserved=16 allocation/p/spent=1
                case refused later
                  qsub -P p -N bad -l walltime=100:00:00 => reject "no" allocation/p/reserved=0
                  qsub -P p -N stays -l walltime=100:00:00
                  qrun JOB => reject "no" allocation/p/reserved=100
                case jobs from before the grant
                  qsub -P q -l walltime=10:00:00
                  grant q 5 until=2030-01-01
                  qsub -P q -l walltime=00:01:00 => reject allocation/q/available=-5
                  at 2030-01-02T00:00
                  qsub -P q -l walltime=00:01:00 => reject "Its last grant ended on 2030-01-01"
                """);
        assertThat(offline("test DIR").out()).startsWith("6 passed\n");
    }

    @Test
    void aJavaScriptHookCanMakeItsOwnDecisions() throws IOException {
        write("mine.js", """
                // hook: event=queuejob,jobobit config=allocations
                const e = pbs.event(), { allocations } = pbshook;
                if (e.type === pbs.JOBOBIT) allocations.settle({ factor: e.job.Exit_status === 0 ? 1 : 0.5 });
                else if (allocations.request().hours > allocations.balance("p").granted / 2) e.reject("over half");
                else allocations.reserve();
                """);
        write("a.cases", """
                case mine
                  grant p 100
                  qsub -P p -l walltime=51:00:00 => reject "over half"
                  qsub -P p -l walltime=50:00:00
                  qrun JOB
                  wait 10:00:00
                  end JOB --exit 1 => allocation/p/available=95
                """);
        assertThat(Console.of("test " + directory).out()).isEqualTo("1 passed\n");
    }
}
