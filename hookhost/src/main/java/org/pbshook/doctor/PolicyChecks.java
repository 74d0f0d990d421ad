package org.pbshook.doctor;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.pbshook.hooks.Hook;
import org.pbshook.policy.Catalog;
import org.pbshook.policy.Policy;
import org.pbshook.setup.LiveSite;
import org.pbshook.setup.Prerequisite;

/** The prerequisites that the policies in force lack. */
final class PolicyChecks {
    private PolicyChecks() {}

    static List<Finding> of(LiveSite site) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (Hook hook : site.hooks()) {
            for (Policy policy : Catalog.policiesOf(hook)) {
                for (Prerequisite need : policy.prerequisites(site, hook)) {
                    if (!need.isMet(site)) {
                        findings.add(new Finding(
                                need.required() ? Finding.Severity.PROBLEM : Finding.Severity.WARNING,
                                need.topic(),
                                need.cause(),
                                need.fix(site)));
                    }
                }
            }
        }
        return findings;
    }
}
