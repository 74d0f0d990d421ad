package org.pbshook.functions.policy;

import java.util.List;

/** Keeps each project for its members, whom a periodic run reads from the site's directory. */
final class CheckProject extends Policy {
    CheckProject() {
        super("check_project", "Users can charge projects that they are not in.", List.of("cached(\"members\", 0,"));
    }

    @Override
    public boolean needsOwnConfiguration() {
        return true;
    }
}
