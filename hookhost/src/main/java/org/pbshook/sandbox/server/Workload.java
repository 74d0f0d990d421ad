package org.pbshook.sandbox.server;

/** The jobs and reservations that a sandbox starts with. */
public final class Workload {
    public static final Workload NONE = new Workload();

    private Workload() {}
}
