/** What crosses the sockets: between the forwarder, the daemon, its workers and the command line. */
package org.pbshook.protocol;
