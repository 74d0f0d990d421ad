package org.pbshook.training;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.cli.Main;
import org.pbshook.cli.report.ShareSummary;
import org.pbshook.cli.why.Explanation;
import org.pbshook.cli.why.JobView;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.Standing;
import org.pbshook.files.Directories;
import org.pbshook.files.SchedConfig;
import org.pbshook.format.JsonLines;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.published.Key;
import org.pbshook.published.PublicDirectory;
import org.pbshook.published.PublishedSite;
import org.pbshook.published.RecordWriter;
import org.pbshook.published.Records;
import org.pbshook.published.UserKeys;
import org.pbshook.zone.LocalZone;

/** Run once by the build, for the start-up cache of the commands that only read logs or published files. */
public final class ReportTraining {
    private static final String FIELDS = "1.head;user=user group=group account=\"a b\" queue=workq etime=1798761500"
            + " start=1798761600 exec_host=head/0 Resource_List.ncpus=1 Resource_List.walltime=01:00:00";
    private static final String RECORDS = "01/01/2027 00:00:00;Q;%1$s\n01/01/2027 00:00:00;S;%1$s\n"
            + "01/01/2027 01:00:00;E;%1$s end=1798765200 resources_used.cput=00:30:00 run_count=1\n";
    private static final String SCHEDULER = "default";

    private ReportTraining() {}

    public static void main(String[] arguments) throws IOException {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Main.run(nowhere, nowhere, "prime", "--holidays", "/dev/null");
        Main.run(nowhere, nowhere, "share", "--help");
        Main.run(nowhere, nowhere, "why", "--help");
        Path directory = Files.createTempDirectory("pbshook");
        String log = Files.writeString(directory.resolve("log"), RECORDS.formatted(FIELDS))
                .toString();
        Files.writeString(directory.resolve(SchedConfig.FILE), "fair_share: true\n");
        Files.writeString(directory.resolve("resource_group"), "user 1 root 1\n");
        String files = directory.toString();
        Main.run(
                nowhere,
                nowhere,
                "report",
                "--sched-priv",
                files,
                "--html",
                directory.resolve("page.html").toString(),
                log);
        Main.run(nowhere, nowhere, "report", "--json", log);
        Main.run(nowhere, nowhere, "whatif", "--sched-priv", files, "--today", files, log);
        askAsUser(new PublicDirectory(directory.resolve("public")), new SchedPriv(directory).read());
        for (Path each : Directories.walk(directory).reversed()) {
            Files.delete(each);
        }
        System.exit(0);
    }

    private static void askAsUser(PublicDirectory published, ShareTree tree) throws IOException {
        String user = System.getProperty("user.name");
        ZonedDateTime now = ZonedDateTime.now(LocalZone.ofProcess().id());
        Standing standing = Standing.ofNewcomer(tree);
        RecordWriter writer = new RecordWriter();
        writer.addFor(
                user,
                Key.fairshare(SCHEDULER),
                new Key.Fairshare("cput", "euser", tree.settings().decay(), 1, 1, standing));
        writer.add(Key.cycle(SCHEDULER), new Key.Cycle(1, 1));
        writer.add(Key.place("1"), new Key.Place(1, "Not Running: Not enough free nodes available"));
        published.prepare(_ -> {});
        published.write(PublicDirectory.Section.SHARES, writer, new UserKeys(published));
        var order = PublishedSite.Order.of(SchedConfig.parse(""), true);
        published.write(new PublishedSite(
                PublishedSite.VERSION, now.toString(), "", false, Map.of(SCHEDULER, order), Map.of()));

        Records records = published.read(PublicDirectory.Section.SHARES, List.of(user));
        ShareSummary.read(records, SCHEDULER, user, Optional.empty(), now).ifPresent(ShareSummary::asText);
        PbsObject job = new PbsObject(ObjectKind.JOB, "1", Map.of("job_state", "Q"));
        Explanation explanation = Explanation.of(new JobView(
                now.toString(),
                job,
                PbsObject.stub(ObjectKind.QUEUE, ""),
                PbsObject.stub(ObjectKind.SERVER, ""),
                SCHEDULER,
                Map.of("scheduling", "True"),
                List.of(),
                published.site().orElse(null),
                records.find(Key.cycle(SCHEDULER)).orElse(null),
                records.find(Key.place("1")).orElse(null),
                null,
                null,
                standing));
        JsonLines.of(List.of(explanation, explanation.lines()));
    }
}
