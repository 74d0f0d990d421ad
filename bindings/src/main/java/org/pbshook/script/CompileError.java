package org.pbshook.script;

/** Why a script cannot run, and the line that says so. */
public record CompileError(int line, String message) {}
