package org.pbshook.offline.sandbox.protocol;

import org.pbshook.model.PbsObject;
import org.pbshook.model.Variables;

/** The names that the sandbox uses most, spelt as in {@link PbsObject#attributes()}. */
public final class AttributeNames {
    public static final String RESOURCE_LIST = "Resource_List";
    public static final String JOB_NAME = "Job_Name";
    public static final String JOB_STATE = "job_state";
    public static final String QUEUE = "queue";
    public static final String HOLD_TYPES = "Hold_Types";
    public static final String EXECUTION_TIME = "Execution_Time";
    public static final String OUTPUT_PATH = "Output_Path";
    public static final String ERROR_PATH = "Error_Path";
    public static final String DEPEND = "depend";
    public static final String ARRAY_INDICES = "array_indices_submitted";
    public static final String MAX_SUBJOBS = "max_run_subjobs";
    public static final String COMMENT = "comment";
    public static final String EXEC_VNODE = "exec_vnode";
    public static final String SCHEDSELECT = "schedselect";

    private AttributeNames() {}

    public static String resource(String name) {
        return RESOURCE_LIST + "." + name;
    }

    public static String variable(String name) {
        return Variables.ATTRIBUTE + "." + name;
    }

    /** The key without its resource or variable. */
    public static String attribute(String key) {
        return TextParts.before(key, '.');
    }

    /** The resource or variable; empty for a plain attribute. */
    public static String entry(String key) {
        return TextParts.after(key, '.');
    }
}
