/** Configuration as a tree whose every value knows its key and line, so that errors can name them. */
package org.pbshook.config;
