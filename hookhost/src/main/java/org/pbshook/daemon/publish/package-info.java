/** Publishes what users' commands need: fairshare, the scheduler's order, and what counts against limits. */
@NullMarked
package org.pbshook.daemon.publish;

import org.jspecify.annotations.NullMarked;
