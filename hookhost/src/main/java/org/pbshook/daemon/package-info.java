/** {@code pbshook serve}: takes events from the socket, the spool and the timer to their hooks. */
package org.pbshook.daemon;
