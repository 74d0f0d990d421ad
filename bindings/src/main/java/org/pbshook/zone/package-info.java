/** Local time as the C library computes it from {@code TZ}, which Java reads differently. */
package org.pbshook.zone;
