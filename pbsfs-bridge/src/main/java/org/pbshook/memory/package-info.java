/** Groups vnodes into tiers by their memory, and works out a default for chunks that name none. */
package org.pbshook.memory;
