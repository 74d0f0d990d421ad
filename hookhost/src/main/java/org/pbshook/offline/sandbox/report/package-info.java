/** The sandbox's answers, written for people and for programs. */
package org.pbshook.offline.sandbox.report;
