/** JSON, tables and shell words, as every part of pbshook writes them. */
package org.pbshook.format;
