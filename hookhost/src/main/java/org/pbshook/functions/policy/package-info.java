/** Offers the prime calendar, node tags, memory tiers and shares to hooks, as host functions. */
package org.pbshook.functions.policy;
