/** The decision log: what the daemon's hooks made of each event, kept for {@code pbshook log}. */
package org.pbshook.decisions;
