package org.pbshook.process;

import java.util.List;

/** Ends processes. */
public final class ProcessTrees {
    private ProcessTrees() {}

    /** Kills a process and all that it started. */
    public static void killTree(ProcessHandle root) {
        List<ProcessHandle> descendants = root.descendants().toList();
        root.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
