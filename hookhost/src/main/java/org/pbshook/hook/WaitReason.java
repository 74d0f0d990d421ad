package org.pbshook.hook;

/** How a policy explains itself to a user whose job it keeps waiting. */
public record WaitReason(String policy, String reason, String advice) {}
