/** Keeps the reservations of allocations in step with the server's jobs. */
package org.pbshook.daemon.allocations;
