/** The sandbox's answers, written for people and for programs. */
package org.pbshook.sandbox.report;
