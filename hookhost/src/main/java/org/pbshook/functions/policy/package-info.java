/** The shipped policies: the host functions that each offers to its hook, and what each needs of a site. */
package org.pbshook.functions.policy;
