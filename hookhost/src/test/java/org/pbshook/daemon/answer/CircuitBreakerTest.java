package org.pbshook.daemon.answer;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Verdict;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.testing.Hooks;

class CircuitBreakerTest {
    private static final Duration ALARM = Duration.ofSeconds(30);

    private final Hook hook = Hooks.with("h", "event=queuejob,runjob");
    private Library library = Library.NONE;
    private Predicate<Event> hangs = _ -> true;
    private Duration now = Duration.ZERO;
    private Duration held = Duration.ZERO;
    private final Runner runner = (_, _, alarm, invocation) -> {
        if (!hangs.test(invocation.event())) {
            return new Outcome(new Verdict.Accepted(), List.of(), List.of(), "", false);
        }
        now = now.plus(alarm);
        held = held.plus(alarm);
        return Outcome.failed(Verdict.Cause.ALARM, "overran");
    };
    private final CircuitBreaker breaker = new CircuitBreaker(() -> now.toNanos());

    private String run(EventType type, String requestor, String id, String owner) {
        PbsObject job = new PbsObject(ObjectKind.JOB, id, Map.of("Job_Owner", owner + "@login"));
        Event event = Event.of(type, requestor, "login", Map.of("job", job));
        Invocation invocation = new Invocation(event, List.of(), false, null, HostCalls.NONE);
        return breaker.run(runner, hook.script(), library, ALARM, invocation).verdict() instanceof Verdict.Failed failed
                ? failed.detail()
                : "ok";
    }

    private String submit(String user) {
        return run(EventType.QUEUEJOB, user, "", user);
    }

    private String start(String id, String owner) {
        return run(EventType.RUNJOB, "Scheduler", id, owner);
    }

    @Test
    void oneUsersOddJobsPauseTheHookOnlyForThatUser() {
        hangs = event -> event.requestor().equals("bob");
        for (int i = 0; i < 1000; i++) {
            submit("bob");
            now = now.plusSeconds(5);
        }
        assertThat(breaker.problems(new HookSet(List.of(hook), library, List.of())))
                .singleElement()
                .asString()
                .contains("paused for the queuejob events of user bob", "overran its alarm");
        assertThat(submit("alice")).isEqualTo("ok");
    }

    @Test
    void oneOddArrayDoesNotKeepItsOwnersOtherJobsFromStarting() {
        hangs = event -> event.objects().get("job").name().startsWith("7[");
        assertThat(List.of(start("7[1].head", "bob"), start("7[2].head", "bob"), start("7[3].head", "bob")))
                .containsOnly("overran");
        assertThat(start("7[4].head", "bob")).contains("paused", "job 7[]");
        assertThat(start("8.head", "bob")).isEqualTo("ok");
    }

    @Test
    void aHookThatAlwaysOverrunsHoldsTheServerATenthOfTheTime() {
        Random random = new Random(3);
        while (now.toHours() < 10) {
            submit("user" + random.nextInt(500));
            now = now.plusMillis(random.nextInt(2000));
        }
        assertThat(held).isLessThan(now.dividedBy(10));
        assertThat(submit("anyone")).contains("everyone");

        hangs = _ -> false;
        assertThat(start("1.head", "bob")).as("another event").isEqualTo("ok");
        now = now.plus(ALARM.multipliedBy(10));
        assertThat(List.of(submit("anyone"), submit("another"))).containsOnly("ok");
    }

    @Test
    void othersAreTriedBeforeThoseWhoTrippedIt() {
        hangs = event -> !event.requestor().equals("alice");
        List.of("a", "b", "c").forEach(this::submit);
        assertThat(submit("alice")).contains("everyone");
        now = now.plus(ALARM.multipliedBy(2));
        assertThat(submit("a")).contains("everyone");
        assertThat(submit("alice")).isEqualTo("ok");
    }

    @Test
    void anEditEndsThePause() {
        List.of("a", "b", "c").forEach(this::submit);
        library = new Library("/lib", 1);
        assertThat(breaker.problems(new HookSet(List.of(hook), library, List.of())))
                .isEmpty();
        assertThat(submit("a")).isEqualTo("overran");
    }
}
