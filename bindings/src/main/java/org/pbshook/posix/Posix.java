package org.pbshook.posix;

/** What the Python face is given to fill GraalPy's gaps. */
public final class Posix {
    public final NameService names = new NameService();
    public final UnixSockets sockets = new UnixSockets();
    public final Syslog syslog = new Syslog();
    public final FileLocks locks = new FileLocks();
}
