/** Run by the build, to generate the parts of an installation that are not copied. None of it ships. */
package org.pbshook.install;
