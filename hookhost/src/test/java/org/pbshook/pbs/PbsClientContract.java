package org.pbshook.pbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The answers that a real server and {@link FakePbsClient} must both give. */
abstract class PbsClientContract {
    abstract PbsClient client();

    /** Returns the id of a new job of alice's, with the account {@code physics}. */
    abstract String submit(boolean running) throws Exception;

    @Test
    void hooksAreCreatedChangedAndDeleted() throws Exception {
        client().manage("CREATE", "HOOK", "contract", List.of());
        try {
            assertThat(hook().attributes())
                    .isEqualTo(Map.of(
                            "type", "site",
                            "enabled", "true",
                            "event", "\"\"",
                            "user", "pbsadmin",
                            "alarm", "30",
                            "order", "1",
                            "debug", "false",
                            "fail_action", "none"));
            set("enabled", "F");
            set("event", "resv_end,runjob,modifyjob,queuejob");
            assertRefused(15136, "invalid argument (runjob,nosuch) to event.", () -> set("event", "runjob,nosuch"));
            assertThat(hook().attributes())
                    .containsEntry("enabled", "false")
                    .containsEntry("event", "queuejob,modifyjob,runjob,resv_end");
            set("event", "\"\"");
            assertThat(hook().events()).isEmpty();
            assertRefused(15136, "set_hook_alarm: alarm value '0'", () -> set("alarm", "0"));
            assertRefused(15136, "order given (1001) is outside", () -> set("order", "1001"));
            assertRefused(15136, "unexpected value 'maybe'", () -> set("enabled", "maybe"));
            assertRefused(
                    15136,
                    "hook name 'contract' already registered",
                    () -> client().manage("CREATE", "HOOK", "contract", List.of()));
        } finally {
            client().manage("DELETE", "HOOK", "contract", List.of());
        }
        assertRefused(15136, "contract does not exist!", () -> set("alarm", "1"));
    }

    @Test
    void onlyAJobThatIsNotRunningChangesItsAccount() throws Exception {
        String running = submit(true);
        String held = submit(false);
        List<PbsClient.Attribute> account = List.of(new PbsClient.Attribute("Account_Name", "", "physics:alice"));
        client().alterJob(held, account);
        assertRefused(15015, "Cannot modify attribute while job running", () -> client().alterJob(running, account));
        assertRefused(15001, "Unknown Job Id", () -> client().alterJob("9999999", account));
        assertThat(client().selectJobs(
                                List.of(new PbsClient.Attribute("job_state", "", "H")), List.of("Account_Name"), "S"))
                .containsExactly(new PbsClient.Entry(held, account));
    }

    @Test
    void deletingAResourceRemovesTheSettingsThatNameIt() throws Exception {
        PbsClient.Attribute amount = new PbsClient.Attribute("resources_available", "contract", "3");
        client().manage("CREATE", "RSC", "contract", List.of(new PbsClient.Attribute("type", "", "long")));
        client().manage("SET", "SERVER", "", List.of(amount));
        assertThat(client().status(PbsClient.Subject.SERVER, "", "").getFirst().attributes())
                .contains(amount);
        client().manage("DELETE", "RSC", "contract", List.of());
        assertThat(client().status(PbsClient.Subject.SERVER, "", "").getFirst().attributes())
                .doesNotContain(amount);
    }

    private NativeHook hook() {
        return NativeHook.list(client()).getLast();
    }

    private void set(String attribute, String value) throws PbsClient.Refused {
        NativeHook.set(client(), "contract", attribute, value);
    }

    private static void assertRefused(int code, String start, ThrowingCallable request) {
        assertThatExceptionOfType(PbsClient.Refused.class)
                .isThrownBy(request)
                .withMessageStartingWith(start)
                .satisfies(refusal -> assertThat(refusal.code).isEqualTo(code));
    }
}
