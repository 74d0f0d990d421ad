/** The daemon's figures, for Prometheus. None of this is loaded unless {@code serve} is given {@code --metrics}. */
package org.pbshook.daemon.metrics;
