/** The files that PBS keeps, read and written as PBS does, and the safe use of our own files and databases. */
package org.pbshook.files;
