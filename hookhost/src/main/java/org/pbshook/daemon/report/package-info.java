/** Reports what hooks have done and what is wrong: in the logs and in {@code status}. */
package org.pbshook.daemon.report;
