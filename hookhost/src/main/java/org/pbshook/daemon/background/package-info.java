/** Threads and sockets that the daemon's other packages share. */
package org.pbshook.daemon.background;
