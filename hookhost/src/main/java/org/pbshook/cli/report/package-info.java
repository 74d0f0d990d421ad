/** The tables and pages of {@code report} and {@code whatif}. */
package org.pbshook.cli.report;
