/** Tells a user why a job waits, from what the server shows and the scheduler has said. */
@NullMarked
package org.pbshook.cli.why;

import org.jspecify.annotations.NullMarked;
