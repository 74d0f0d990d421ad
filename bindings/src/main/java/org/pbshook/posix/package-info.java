/** The parts of the C library that hooks need and that neither Java nor GraalPy offers. */
package org.pbshook.posix;
