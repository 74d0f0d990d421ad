/** How commands and other daemons find this host's daemon: its files, its lock and its control sockets. */
package org.pbshook.control;
