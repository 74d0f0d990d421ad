/** The functions of the {@code pbshook} module. They run in the daemon, or beside the sandbox, never in a worker. */
package org.pbshook.functions;
