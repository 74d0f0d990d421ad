package org.pbshook.posix;

/** What the Python face is given to fill GraalPy's gaps. */
public final class PosixFunctions {
    public final Environment environment = new Environment();
    public final CurrentThread thread = new CurrentThread();
    public final NameService names = new NameService();
    public final Syslog syslog = new Syslog();
    public final TimeFunctions times = new TimeFunctions();
}
