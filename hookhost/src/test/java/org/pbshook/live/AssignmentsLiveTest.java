package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.pbshook.format.Json;
import org.pbshook.model.Variables;
import org.pbshook.offline.sandbox.Assignment;
import org.pbshook.pbs.PbsClient;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;

/**
 * Generated assignments in a native hook, in a hosted one and in the sandbox. {@code -Dseed} and {@code -Dcount} choose
 * others, and {@code -Drecord=true} saves the server's answers for the default tests.
 */
class AssignmentsLiveTest extends LiveTest {
    @Test
    void aNativeHookAHostedOneAndTheSandboxGiveTheSameJob() throws Exception {
        RandomAssignments generator = new RandomAssignments(new Random(Long.getLong("seed", 1)));
        List<String> codes = Stream.generate(generator::next)
                // docs/reference/sandbox.md lists this difference.
                .filter(code -> !code.contains("min_walltime'] = None"))
                .distinct()
                .limit(Integer.getInteger("count", 600))
                .toList();
        Path codeFile = directory.resolve("live-code");
        pbs.addNativeHook(
                "assign",
                "event=queuejob",
                Files.writeString(directory.resolve("assign.py"), Assignment.hook(codeFile)));
        List<Assignment> natively = submitAll(codes, codeFile);
        pbs.qmgr("delete hook assign");
        if (Boolean.getBoolean("record")) {
            Files.write(
                    Assignment.RECORDING,
                    natively.stream()
                            .map(each -> Json.MAPPER.valueToTree(each).toString())
                            .toList());
        }
        daemon.drop("assign.py", Assignment.hook(codeFile));
        Await.until(() -> assertThat(daemon.status().events()).contains("queuejob"));
        List<String> hosted = Assignment.differences(natively, submitAll(codes, codeFile));
        List<String> sandbox = Assignment.differences(natively, Assignment.inSandbox(codes, directory));
        assertThat(String.join("\n", hosted) + "|" + String.join("\n", sandbox))
                .as("hosted|sandbox")
                .isEqualTo("|");
    }

    private static List<Assignment> submitAll(List<String> codes, Path codeFile) throws Exception {
        Map<String, String> plain = status(submit("", codeFile).require());
        List<Assignment> results = new ArrayList<>();
        for (String code : codes) {
            LiveServer.Result result = submit(code, codeFile);
            results.add(
                    result.status() == 0
                            ? Assignment.of(code, "", status(result.output()), plain)
                            : Assignment.of(code, result.output().replaceFirst("^qsub: ", ""), Map.of(), plain));
        }
        return results;
    }

    private static LiveServer.Result submit(String code, Path codeFile) throws Exception {
        Files.writeString(codeFile, code);
        return pbs.run(
                "alice",
                Stream.concat(Stream.of("qsub"), Assignment.QSUB.stream()).toArray(String[]::new));
    }

    /** The job as it would be if it were the recorded server's first. The job is then deleted. */
    private static Map<String, String> status(String id) throws Exception {
        Map<String, String> job = new HashMap<>();
        for (PbsClient.Attribute each :
                pbs.batch.status(PbsClient.Subject.JOB, id, "").getFirst().attributes()) {
            job.put(each.name() + (each.resource().isEmpty() ? "" : "." + each.resource()), each.value());
        }
        // qstat spells times out, as the sandbox does, but loses white space.
        pbs.job(id)
                .forEach((key, value) -> job.computeIfPresent(
                        key, (_, raw) -> key.matches("Execution_Time|.*start_time") ? value : raw));
        Variables.parse(job.remove(Variables.ATTRIBUTE))
                .forEach((name, value) -> job.put("Variable_List." + name, value));
        String number = id.replaceFirst("\\D.*", "");
        job.replaceAll((_, value) ->
                value.replaceAll("\\b" + pbs.name + "\\b", "head").replaceAll("(\\.[oe])" + number + "\\b", "$10"));
        pbs.run("root", "qdel", "-x", id).require();
        return job;
    }
}
