package org.pbshook.live.fairshare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.cli.fs.FsMain;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.testing.LiveServer;

/** {@code fs} against PBS's own {@code pbsfs}, on random trees in a directory of the test's own. */
@Tag("live")
class PbsfsLiveTest {
    @TempDir
    Path home;

    private final Random random = new Random(1);
    private LiveServer pbs;

    @Test
    void printsAndChangesWhatPbsfsDoes() throws Exception {
        pbs = new LiveServer();
        for (int trial = 0; trial < 40; trial++) {
            Path priv = Files.createDirectories(home.resolve("sched_priv"));
            FairshareFixture.forgetUsage(priv);
            List<String> names = plant(priv);
            for (String command : List.of("-p", "-t", "-g TREEROOT", "-g unknown")) {
                assertThat(ours(command)).isEqualTo(theirs(command));
            }
            for (int i = 0; i < 8; i++) {
                for (String command : List.of("-g " + pick(names), "-c " + pick(names) + " " + pick(names))) {
                    assertThat(ours(command)).as(command).isEqualTo(theirs(command));
                }
            }
            byte[] before = Files.readAllBytes(priv.resolve("usage"));
            String change = pick(List.of("-d", "-e", "-s stray 0.25", "-s stray 1"));
            theirs(change);
            Map<String, Double> expected = leaves(priv);
            Files.write(priv.resolve("usage"), before);
            ours(change);
            assertThat(leaves(priv)).as(change).isEqualTo(expected);
        }
    }

    /** A group's entry is kept by us, for a scheduler that has yet to learn that it is a group. */
    private static Map<String, Double> leaves(Path priv) throws IOException {
        ShareTree tree = new SchedPriv(priv).read();
        Map<String, Double> usage = tree.usage().byEntity();
        usage.keySet().removeIf(name -> tree.findOrNew(name).isGroup());
        return usage;
    }

    /**
     * With zero and negative shares, ties, undeclared entities, entries for groups, and lines that PBS drops. Shares are
     * even, since PBS takes a sum of -1 for no sum at all, which we do not copy.
     */
    private List<String> plant(Path priv) throws IOException {
        List<String> names = new ArrayList<>(List.of("unknown"));
        StringBuilder group = new StringBuilder();
        Map<String, Double> usage = new LinkedHashMap<>(Map.of("stray", 2.5));
        for (int i = 0; i < 25; i++) {
            String name = pick(List.of("e", "a.long-name_", "acct:")) + i;
            group.append("%s %d %s %d%n"
                    .formatted(
                            name,
                            random.nextInt(200_000),
                            random.nextInt(4) == 0 ? "root" : pick(names),
                            2 * random.nextInt(-1, 12)));
            group.append(
                    pick(List.of("", "", "# note\n", name + " 1 root 1\n", "bad 1 root 1\r\n", "orphan 1 nobody 1\n")));
            names.add(name);
            usage.put(
                    random.nextInt(6) == 0 ? "stray" + i : name,
                    pick(List.of(0.0, 1.0, 0.5 + i, random.nextDouble(1e4), random.nextDouble(1e19))));
        }
        names.add("stray");
        Files.writeString(priv.resolve("resource_group"), group);
        Files.writeString(
                priv.resolve("sched_config"),
                "unknown_shares: %d\nfairshare_decay_factor: 0.3\nfairshare_usage_res: \"a * b\"\n"
                        .formatted(2 * random.nextInt(3)));
        Files.write(priv.resolve("usage"), UsageFile.of(1_800_000_000, usage).encode());
        return names;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String ours(String command) {
        StringWriter out = new StringWriter();
        Map<String, String> environment = Map.of("PBS_CONF_FILE", pbs.confFile.toString(), "PBS_HOME", home.toString());
        assertThat(FsMain.run(
                        List.of(command.split(" ")),
                        environment,
                        new PrintWriter(out),
                        new PrintWriter(Writer.nullWriter())))
                .isZero();
        return out.toString();
    }

    private String theirs(String command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder((pbs.conf.exec().resolve("sbin/pbsfs") + " " + command).split(" "));
        builder.environment().put("PBS_HOME", home.toString());
        Process process = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).isZero();
        return output;
    }
}
