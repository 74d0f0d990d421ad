/** {@code pbshook.cached}: the results of slow look-ups, and the pauses after failed ones. */
package org.pbshook.functions.cached;
