/** What a job asks for, chunk by chunk, before the server has applied its defaults. */
package org.pbshook.chunks;
