/** The parts of the C library that hooks use and that neither Java nor GraalPy's Java back end offers. */
package org.pbshook.posix;
