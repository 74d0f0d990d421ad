/** The scheduler's fairshare files and arithmetic, and a ledger that changes usage safely while the scheduler runs. */
package org.pbshook.fairshare;
