package org.pbshook.hook;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Problem;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/**
 * A hook directory at one moment: what runs, in order, and what could not be loaded.
 *
 * @param revision grows whenever the daemon puts a change in force, and outlasts restarts; 0 outside the daemon
 */
public record HookSet(List<Hook> hooks, Library library, List<Problem> problems, long revision) {
    public HookSet(List<Hook> hooks, Library library, List<Problem> problems) {
        this(hooks, library, problems, 0);
    }

    public HookSet {
        hooks = hooks.stream()
                .sorted(Comparator.comparingInt((Hook hook) -> hook.header().order())
                        .thenComparing(Hook::name))
                .toList();
    }

    /** The kinds of object that the hooks of answered events seem to loop over. Such scans are worth warming up. */
    public Set<ObjectKind> scannedKinds() {
        return Stream.of(ObjectKind.JOB, ObjectKind.VNODE)
                .filter(kind -> answering().anyMatch(script -> script.source().contains("." + kind + "s(")))
                .collect(Collectors.toSet());
    }

    /** The languages of the hooks that the server waits for. */
    public Set<Script.Language> answeringLanguages() {
        return answering().map(Script::language).collect(Collectors.toSet());
    }

    /** The scripts of the hooks that the server waits for. */
    public Stream<Script> answering() {
        return Stream.of(EventType.values())
                .filter(event -> event.delivery() == EventType.Delivery.ANSWERED)
                .flatMap(event -> chain(event).stream())
                .map(Hook::script);
    }

    /** The enabled hooks of an event, in the order in which they run. */
    public List<Hook> chain(EventType event) {
        return hooks.stream()
                .filter(hook ->
                        hook.header().enabled() && hook.header().events().contains(event))
                .toList();
    }
}
