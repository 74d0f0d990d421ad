package org.pbshook.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The scratch server's scheduler, with vnodes on which its one MoM really runs jobs.  */
public final class LiveScheduler {
    private static final List<String> FILES = List.of("sched_config", "holidays", "resource_group", "dedicated_time");

    private static final String MOM_LOCK = "mom_priv/mom.lock";

    private final LiveServer pbs;
    private final Map<Path, byte[]> originals = new HashMap<>();
    private final List<String> vnodes = new ArrayList<>();

    public LiveScheduler(LiveServer pbs) throws IOException {
        this.pbs = pbs;
        for (String name : FILES) {
            originals.put(file(name), Files.readAllBytes(file(name)));
        }
    }

    public Path file(String name) {
        return pbs.conf.home().resolve("sched_priv").resolve(name);
    }

    /** Adds lines to one of its files, and has it read them. */
    public void append(String name, String lines) throws Exception {
        Files.writeString(file(name), lines + "\n", StandardOpenOption.APPEND);
        reload();
    }

    public void reload() throws Exception {
        pbs.signal("HUP", pbs.pid("sched_priv/sched.lock"));
    }

    /** Adds vnodes in this order, each a host of its own. */
    public void addVnodes(List<String> names, int ncpus, Function<String, String> memory) throws Exception {
        StringBuilder lines =
                new StringBuilder(vnodes.isEmpty() ? "$configversion 2\n" : Files.readString(definitions()));
        for (String name : names) {
            lines.append(
                    "%1$s: resources_available.ncpus = %2$d\n%1$s: resources_available.mem = %3$s\n%1$s: resources_available.host = %1$s\n"
                            .formatted(name, ncpus, memory.apply(name)));
        }
        Files.createDirectories(definitions().getParent());
        // The server takes new vnodes only from definitions that are newer than the last, in whole seconds.
        Thread.sleep(1100);
        Files.writeString(definitions(), lines);
        vnodes.addAll(names);
        pbs.signal("HUP", pbs.pid(MOM_LOCK));
        Await.until(() -> assertThat(vnode(names.getLast())).containsEntry("state", "free"));
    }

    public Map<String, String> vnode(String name) throws Exception {
        return LiveServer.attributes(pbs.run("root", "pbsnodes", "-v", name).output());
    }

    /** Returns when a cycle that started after the call has ended. */
    public void cycle() throws Exception {
        Path log =
                pbs.conf.home().resolve("sched_logs").resolve(DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.now()));
        int before = (int) Files.size(log);
        pbs.qmgr("set server scheduling = true");
        Await.until(() -> assertThat(Files.readString(log, ISO_8859_1).substring(before))
                .containsSubsequence("Starting Scheduling Cycle", "Leaving Scheduling Cycle"));
    }

    public void restore() throws Exception {
        for (Map.Entry<Path, byte[]> original : originals.entrySet()) {
            Files.write(original.getKey(), original.getValue());
        }
        reload();
        if (Files.deleteIfExists(definitions())) {
            // The MoM reports a vnode until it is restarted.
            long pid = pbs.pid(MOM_LOCK);
            pbs.signal("TERM", pid);
            Await.until(() -> assertThat(Path.of("/proc/" + pid, "exe")).doesNotExist());
            pbs.qmgrAll(vnodes.stream().map("delete node %s\n"::formatted).collect(Collectors.joining()));
            pbs.run("root", "../sbin/pbs_mom").require();
            Await.until(() -> assertThat(vnode(pbs.name).get("state")).doesNotContain("down"));
            vnodes.clear();
        }
    }

    private Path definitions() {
        return pbs.conf.home().resolve("mom_priv/config.d/pbshook-tests");
    }
}
