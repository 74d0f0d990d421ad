/**
 * {@code pbshook fs}, which also answers to {@code pbsfs}. Scripts call it in loops, so reading usage loads no option
 * library, ledger or native code.
 */
package org.pbshook.cli.fs;
