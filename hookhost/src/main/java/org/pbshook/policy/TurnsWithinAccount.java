package org.pbshook.policy;

import java.util.List;

/** Lets an account's users take turns. */
final class TurnsWithinAccount implements Policy {
    @Override
    public String name() {
        return "turns_within_account";
    }

    @Override
    public String problem() {
        return "The same, where Account_Name must stay as it is.";
    }

    @Override
    public List<String> markers() {
        return List.of("Resource_List[\"turn\"]");
    }
}
