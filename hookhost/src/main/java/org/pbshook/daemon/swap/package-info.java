/** Switches between native hooks and their copies, for {@code pbshook swap} and after a copy has failed. */
package org.pbshook.daemon.swap;
