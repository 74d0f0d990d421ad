package org.pbshook.pbs.settings;

/** The definition of a resource. */
record ResourceStep(String name, String type, String flag) implements SetupStep {
    @Override
    public boolean isDone(LiveSite site) {
        return site.cluster()
                .map(cluster ->
                        cluster.facts().resources().findIgnoringCase(name).isPresent())
                .orElse(true);
    }

    @Override
    public String instruction(LiveSite site) {
        return ShellCommands.qmgr(
                "create resource %s type=%s%s".formatted(name, type, flag.isEmpty() ? "" : ",flag=" + flag));
    }

    @Override
    public String target() {
        return "resource " + name;
    }
}
