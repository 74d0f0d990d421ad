/** Sums the runs of accounting logs, for reports and for fairshare under other settings. */
package org.pbshook.usage;
