package org.pbshook.daemon.periodic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookDirectory;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Library;

class PolicyRunTest {
    @TempDir
    Path directory;

    @Test
    void onlyARunOfAPolicyThatWasSwitchedOffIsCutShort() throws IOException {
        Files.writeString(directory.resolve("a.py"), "# hook: event=periodic config=memory_tiers");
        Files.writeString(directory.resolve("b.py"), "# hook: event=periodic");
        HookSet before = HookDirectory.read(directory, Library.NONE, _ -> Optional.empty());
        AtomicReference<HookSet> now = new AtomicReference<>(before);
        PolicyRun policy = new PolicyRun(before.hooks().getFirst(), now::get);
        HostCalls calls = policy.guardCalls((name, _) -> name);
        assertThat(calls.call("f", "[]")).isEqualTo("f");

        now.set(new HookSet(List.of(), Library.NONE, List.of()));
        assertThat(policy.isObsolete()).isTrue();
        assertThatThrownBy(() -> calls.call("f", "[]")).hasMessage("a was switched off during this run");
        assertThat(new PolicyRun(before.hooks().getLast(), now::get).isObsolete())
                .isFalse();
    }
}
