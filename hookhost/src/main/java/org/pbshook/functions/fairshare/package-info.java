/** {@code pbshook.fairshare} for hooks, over live schedulers or the sandbox, and the daemon's work behind it. */
package org.pbshook.functions.fairshare;
