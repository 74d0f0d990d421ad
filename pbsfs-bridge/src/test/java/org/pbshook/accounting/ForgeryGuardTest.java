package org.pbshook.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

class ForgeryGuardTest {
    @Test
    void lineBreaksAreRefusedOnlyWhereTheyWouldBeLogged() {
        assertThat(refusal(EventType.QUEUEJOB, "project", "a\nb")).contains("project must not hold a line break");
        assertThat(refusal(EventType.MODIFYJOB, "Resource_List.site", "a\r")).isPresent();
        assertThat(refusal(EventType.QUEUEJOB, "project", "a b")).isEmpty();
        assertThat(refusal(EventType.QUEUEJOB, "Variable_List.BASH_FUNC_f%%", "() {\n}"))
                .isEmpty();
        assertThat(refusal(EventType.RUNJOB, "project", "a\nb")).isEmpty();
    }

    private static Optional<String> refusal(EventType type, String key, String value) {
        PbsObject job = new PbsObject(ObjectKind.JOB, "", Map.of(key, value));
        return ForgeryGuard.refusal(Event.of(type, "alice", "login", Map.of("job", job)));
    }
}
