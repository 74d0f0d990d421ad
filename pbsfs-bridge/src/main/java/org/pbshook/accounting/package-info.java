/** The server's accounting logs: their records, their files, and the jobs that they tell of. */
package org.pbshook.accounting;
