/** Run by the build, so that the JVM can record what pbshook loads when it starts. */
package org.pbshook.training;
