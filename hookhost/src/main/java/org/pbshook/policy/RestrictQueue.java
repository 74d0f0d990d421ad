package org.pbshook.policy;

import java.util.List;

/** Keeps a queue for the members of some Unix groups. */
final class RestrictQueue implements Policy {
    @Override
    public String name() {
        return "restrict_queue";
    }

    @Override
    public String problem() {
        return "A queue's access list ignores supplementary Unix groups.";
    }

    @Override
    public List<String> markers() {
        return List.of("os.getgrouplist(", "[\"queues\"]");
    }

    @Override
    public boolean needsOwnConfiguration() {
        return true;
    }
}
