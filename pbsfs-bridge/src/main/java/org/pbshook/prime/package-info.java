/** Prime time, as the scheduler reads it from its {@code holidays} file. */
package org.pbshook.prime;
