package org.pbshook.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.interpreter.ScriptFixture.logged;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.daemon.workers.WorkerLaunch;
import org.pbshook.daemon.workers.WorkerSupervisor;

/** The local time of hooks. */
class LocalTimeTest {
    private static final String RULE = "CET-1CEST,M3.5.0,M10.5.0/3";
    /** Winter, summer, and each side of Europe's two changes in 2027. */
    private static final String TIMES = "[1799400000, 1815000000, 1806195599, 1806195600, 1824944400 - 1, 1824944400]";

    private static final String PYTHON = """
            import datetime, time
            print(time.tzname, time.timezone, time.altzone, time.daylight)
            for t in %s:
                local = time.localtime(t + 0.5)
                print(local, local.tm_zone, local.tm_gmtoff, time.ctime(t), time.strftime("%%z %%Z %%s", local))
                print(time.mktime(local), datetime.datetime.fromtimestamp(t).astimezone())
                print(datetime.datetime.fromtimestamp(t).timestamp())
            print([time.mktime((2027, month, 8, 12, 0, 0, 0, 0, -1)) for month in (1, 7)])
            if time.daylight:
                print([time.mktime((2027, month, 8, 12, 0, 0, 0, 0, dst)) for month in (1, 7) for dst in (0, 1)])
            """.formatted(TIMES);

    private final ScriptFixture fixture = new ScriptFixture();

    @TempDir
    Path directory;

    @Test
    void aWorkersHooksFollowItsTz() throws IOException {
        try (WorkerSupervisor worker =
                new WorkerSupervisor(new WorkerLaunch(directory, Map.of("TZ", RULE), 512, true), new AtomicLong())) {
            fixture.runner = worker;
            assertThat(fixture.python(PYTHON).output()).isEqualTo(underCPython(RULE));
            assertThat(logged(fixture.javaScript("""
                            for (const time of %s) {
                              const date = new Date(time * 1000);
                              const clock = date.toLocaleTimeString("en-GB");
                              console.log(date.getHours(), date.getTimezoneOffset(), clock, String(date).slice(16, 33));
                            }
                            console.log(new Date(2027, 6, 8, 12).toISOString());
                            """.formatted(TIMES))))
                    .containsExactly(
                            "10 -60 10:20:00 10:20:00 GMT+0100",
                            "0 -120 00:40:00 00:40:00 GMT+0200",
                            "1 -60 01:59:59 01:59:59 GMT+0100",
                            "3 -120 03:00:00 03:00:00 GMT+0200",
                            "2 -120 02:59:59 02:59:59 GMT+0200",
                            "2 -60 02:00:00 02:00:00 GMT+0100",
                            "2027-07-08T10:00:00.000Z");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {":/usr/share/zoneinfo/Europe/Berlin", "Australia/Sydney", "GMT+5", "<+03>-3", "", "No/Such"})
    void tzsetChangesTheZoneAsInCPython(String zone) throws IOException {
        try {
            String set = "import os, time\nos.environ['TZ'] = '%s'\ntime.tzset()\n";
            assertThat(fixture.python(set.formatted(zone) + PYTHON).output()).isEqualTo(underCPython(zone));
        } finally {
            String before = System.getenv("TZ");
            String restore = before == null ? "del os.environ['TZ']" : "os.environ['TZ'] = '%s'".formatted(before);
            logged(fixture.python("import os, time\n%s\ntime.tzset()".formatted(restore)));
        }
    }

    private static String underCPython(String zone) throws IOException {
        ProcessBuilder python = new ProcessBuilder("python3", "-c", PYTHON).redirectErrorStream(true);
        python.environment().put("TZ", zone);
        return new String(python.start().getInputStream().readAllBytes(), UTF_8);
    }
}
