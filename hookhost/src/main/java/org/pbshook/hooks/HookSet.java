package org.pbshook.hooks;

import java.util.Comparator;
import java.util.List;
import org.pbshook.model.EventType;

/** A hook directory at one moment: what runs, in order, and what could not be loaded. */
public record HookSet(List<Hook> hooks, Library library, List<Problem> problems) {
    public HookSet {
        hooks = hooks.stream()
                .sorted(Comparator.comparingInt((Hook hook) -> hook.header().order())
                        .thenComparing(Hook::name))
                .toList();
    }

    /** The enabled hooks of an event, in the order in which they run. */
    public List<Hook> chain(EventType event) {
        return hooks.stream()
                .filter(hook ->
                        hook.header().enabled() && hook.header().events().contains(event))
                .toList();
    }
}
