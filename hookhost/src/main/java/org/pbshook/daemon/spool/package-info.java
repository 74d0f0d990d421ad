/** Delivers the events that the server does not wait for, such as job ends. */
package org.pbshook.daemon.spool;
