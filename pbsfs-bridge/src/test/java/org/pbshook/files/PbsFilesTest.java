package org.pbshook.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.model.Constants;
import org.pbshook.model.LogLine;
import org.pbshook.model.ResourceDef;

class PbsFilesTest {
    @TempDir
    Path home;

    @Test
    void theEnvironmentOverridesPbsConf() throws IOException {
        Path file = Files.writeString(home.resolve("pbs.conf"), "# PBS_HOME=/old\nPBS_SERVER=a\nPBS_EXEC=/opt/pbs\n");
        assertThatThrownBy(() -> PbsConf.load(Map.of("PBS_CONF_FILE", file.toString())))
                .hasMessage(file + " does not set PBS_HOME");
        PbsConf conf = PbsConf.load(Map.of("PBS_CONF_FILE", file.toString(), "PBS_HOME", "/h", "PBS_SERVER", "b"));
        assertThat(conf.forHooks())
                .hasSize(13)
                .containsEntry("PBS_SERVER", "b")
                .containsEntry("PBS_ENVIRONMENT", "/h/pbs_environment")
                .containsEntry("PBS_RCP", "/opt/pbs/sbin/pbs_rcp");
    }

    @Test
    void resourceDefinitionsAsTheServerAndPeopleWriteThem() {
        assertThat(ResourceDefFile.parse("qlist type=string_array flag=h\n# old\n\ntype\ttype = size\r\nseats\n"))
                .containsExactly(
                        ResourceDef.custom("qlist", "string_array", "h"),
                        ResourceDef.custom("type", "size", ""),
                        ResourceDef.custom("seats", "long", ""));
    }

    /** With these lines, OpenPBS 23.06 logs at five hours behind UTC, whatever the zone of whoever started it. */
    @Test
    void theDaemonsZoneIsTheFirstInPbsEnvironment() throws IOException {
        Files.writeString(home.resolve("pbs_environment"), "#TZ=GMT-2\n TZ=GMT-1\nTZ=GMT+5\nTZ=GMT-9\n");
        Path conf = Files.writeString(home.resolve("pbs.conf"), "PBS_HOME=" + home + "\nPBS_EXEC=/\nPBS_SERVER=head");
        Map<String, String> environment = Map.of("PBS_CONF_FILE", conf.toString());
        assertThat(PbsConf.load(environment).zone().at(0).seconds()).isEqualTo(-5 * 3600);
        assertThat(PbsConf.zoneToShow(environment)).hasToString("GMT+5");
        assertThat(PbsConf.zoneToShow(Map.of("PBS_CONF_FILE", conf.toString(), "TZ", "<+03>-3")))
                .hasToString("<+03>-3");
    }

    @Test
    void logRecordsAndTheirFileFollowTheServersZone() throws IOException {
        Path logs = Files.createDirectory(home.resolve("server_logs"));
        // Never on the same day, so that at least one is on another than this machine.
        for (int hours : List.of(-13, 13)) {
            Files.writeString(home.resolve("pbs_environment"), "TZ=ABC" + -hours + "\n");
            LocalDateTime before = LocalDateTime.now(ZoneOffset.ofHours(hours)).withNano(0);
            new ServerLog(new PbsConf(Map.of("PBS_HOME", home.toString(), "PBS_EXEC", "/")), "head")
                    .append(List.of(new LogLine(Constants.get("LOG_DEBUG"), "", "plain")), 511);
            try (Stream<Path> files = Files.list(logs)) {
                Path file = files.findFirst().orElseThrow();
                LocalDateTime stamp = LocalDateTime.parse(
                        Files.readString(file).split(";")[0], DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm:ss"));
                assertThat(stamp).isBetween(before, LocalDateTime.now(ZoneOffset.ofHours(hours)));
                assertThat(file).hasFileName(DateTimeFormatter.BASIC_ISO_DATE.format(stamp));
                Files.delete(file);
            }
        }
    }

    /** The expected records are as OpenPBS 23.06 writes them for a native hook. */
    @Test
    void logRecordsLookLikeTheServersAndObeyLogEvents() throws IOException {
        Path log = Files.createDirectory(home.resolve("server_logs")).resolve("20270102");
        new ServerLog(new PbsConf(Map.of("PBS_HOME", home.toString())), "head")
                .append(
                        List.of(
                                new LogLine(Constants.get("LOG_DEBUG"), "", "plain"),
                                new LogLine(Constants.get("EVENT_DEBUG3"), "", "hidden"),
                                new LogLine(Constants.get("EVENT_JOB"), "7.head", "about a job")),
                        511,
                        LocalDateTime.of(2027, 1, 2, 8, 25, 4));
        assertThat(log).content().isEqualTo("""
                01/02/2027 08:25:04;0006;Server@head;Hook;Server@head;plain
                01/02/2027 08:25:04;0008;Server@head;Job;7.head;about a job
                """);
    }
}
