/** The files that the daemon publishes for users' commands, and how they are written and read. */
@NullMarked
package org.pbshook.published;

import org.jspecify.annotations.NullMarked;
