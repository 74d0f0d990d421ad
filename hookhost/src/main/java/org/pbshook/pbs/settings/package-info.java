/** What a policy needs of a site, and the changes to PBS's settings that provide it and take it back. */
package org.pbshook.pbs.settings;
