/** The host functions of {@code pbshook.allocations}, for the daemon and for a sandbox. */
package org.pbshook.functions.allocations;
