package org.pbshook.posix;

import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import org.pbshook.posix.CLibrary.Symbol;

/** The functions of the system's C library that pbshook calls. Their manual pages describe them. */
public interface LibC {
    LibC LIBC = CLibrary.bind(LibC.class, Linker.nativeLinker().defaultLookup());

    /** The address of a function or variable. */
    static MemorySegment addressOf(String symbol) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(symbol);
    }

    // Users and groups

    MemorySegment getpwnam(MemorySegment name);

    MemorySegment getpwuid(int uid);

    void setpwent();

    MemorySegment getpwent();

    void endpwent();

    MemorySegment getgrnam(MemorySegment name);

    MemorySegment getgrgid(int gid);

    void setgrent();

    MemorySegment getgrent();

    void endgrent();

    int getgrouplist(MemorySegment user, int gid, MemorySegment groups, MemorySegment count);

    int geteuid();

    int getegid();

    // Processes and signals

    long syscall(long number, long first, long second, long third);

    int unshare(int flags);

    int kill(int pid, int signal);

    MemorySegment signal(int signal, MemorySegment handler);

    int siginterrupt(int signal, int interrupt);

    @Symbol("__libc_current_sigrtmax")
    int sigrtmax();

    // Files and sockets

    MemorySegment fopen(MemorySegment path, MemorySegment mode);

    int fileno(MemorySegment file);

    int lockf(int descriptor, int command, long length);

    int fclose(MemorySegment file);

    int socket(int domain, int type, int protocol);

    long sendto(int socket, MemorySegment data, long length, int flags, MemorySegment address, int addressLength);

    int close(int descriptor);

    // The system log

    void openlog(MemorySegment ident, int options, int facility);

    void syslog(int priority, MemorySegment format);

    int setlogmask(int priorities);

    void closelog();

    // Text

    long strftime(MemorySegment text, long capacity, MemorySegment format, MemorySegment time);

    MemorySegment strerror(int code);
}
