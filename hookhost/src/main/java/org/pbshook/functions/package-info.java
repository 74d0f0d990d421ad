/** The functions of the {@code pbshook} module. They run in the daemon or beside the sandbox, and the
 * read-only ones also in the answering worker. */
package org.pbshook.functions;
