/** The files that PBS keeps, read and written as PBS does. */
package org.pbshook.files;
