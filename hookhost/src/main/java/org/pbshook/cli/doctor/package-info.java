/** Checks the set-up that hooks and policies depend on. It only reads. */
package org.pbshook.cli.doctor;
