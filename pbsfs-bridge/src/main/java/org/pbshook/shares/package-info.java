/** Each user's part of the cluster: what is guaranteed, and how much may be under way. */
package org.pbshook.shares;
