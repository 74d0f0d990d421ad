/** {@code pbshook serve}: puts the daemon together, and hands over to its successor. */
package org.pbshook.daemon.lifecycle;
