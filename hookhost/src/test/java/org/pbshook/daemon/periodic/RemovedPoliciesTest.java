package org.pbshook.daemon.periodic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookDirectory;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.script.Library;

class RemovedPoliciesTest {
    private static final String DEFAULT = "resources_default.outstanding_cpu_seconds";
    private static final String LIMIT = "max_run_res.outstanding_cpu_seconds";

    @TempDir
    Path home;

    @ParameterizedTest
    @CsvSource({
        "'', '', true",
        "enabled=false, 'cpu_hours: 1', true",
        "mode=audit, 'cpu_hours: 1', true",
        "enabled=true, 'cpu_hours: 1', false",
        "enabled=true, 'cpu_huors: 1', false",
        "enabeld=true, 'cpu_hours: 1', false"
    })
    void theCapGoesWithItsHookButNotWithATypo(String header, String config, boolean lifted) throws IOException {
        FakePbsClient pbs = new FakePbsClient(home);
        Map<String, String> server = pbs.settings("SERVER", "");
        server.putAll(Map.of(DEFAULT, "999999999999", LIMIT, "[u:PBS_GENERIC=3600],[g:staff=7]"));
        Path directory = Files.createDirectories(home.resolve("hooks"));
        if (!header.isEmpty()) {
            Files.writeString(
                    directory.resolve("max_outstanding.py"), "# hook: event=periodic config=max_outstanding " + header);
            Files.writeString(directory.resolve("max_outstanding.yaml"), config);
        }
        HookSet hooks = HookDirectory.read(directory, Library.NONE, _ -> Optional.empty());
        RemovedPolicies removed = new RemovedPolicies(pbs.conf, pbs);

        removed.liftLimits(hooks);
        assertThat(server).containsKey(DEFAULT);
        removed.liftLimits(hooks);
        assertThat(server.containsKey(DEFAULT)).isNotEqualTo(lifted);
        assertThat(server.get(LIMIT).equals("[g:staff=7]")).isEqualTo(lifted);

        pbs.down = true;
        assertThatCode(() -> removed.liftLimits(hooks))
                .as("the server is asked once")
                .doesNotThrowAnyException();
    }
}
