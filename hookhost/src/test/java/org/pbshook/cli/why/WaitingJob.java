package org.pbshook.cli.why;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.model.JobId;
import org.pbshook.pbs.LibPbs;
import org.pbshook.posix.NameService;
import org.pbshook.published.PublicDirectory;

/**
 * A job as an ordinary user saw it on a real server, with the cause that it was given there.
 *
 * @param says parts of the answer
 */
record WaitingJob(String cause, List<String> says, JobView view) {
    static final Path RECORDING = Path.of("src/test/resources/recorded/waiting-jobs.jsonl");

    /** Prints what {@code pbshook why} gathers for the user who runs this. */
    public static void main(String[] arguments) throws IOException {
        PbsConf conf = PbsConf.load(System.getenv());
        JobLookup lookup = new JobLookup(new LibPbs(conf), PublicDirectory.of(conf, Map.of()), new NameService());
        System.out.println(
                JsonLines.of(lookup.find(JobId.parse(arguments[0]), System.getProperty("user.name"), Map.of())
                        .orElseThrow()));
        System.exit(0);
    }
}
