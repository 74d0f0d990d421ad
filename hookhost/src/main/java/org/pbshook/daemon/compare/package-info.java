/** Compares the runs of native hooks with runs of their copies on the same requests. */
package org.pbshook.daemon.compare;
