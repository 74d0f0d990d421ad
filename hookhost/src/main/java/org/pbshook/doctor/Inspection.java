package org.pbshook.doctor;

import java.util.List;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.hooks.Hook;
import org.pbshook.pbs.NativeHook;

/** What the checks of hooks go by. */
record Inspection(PbsConf conf, List<Hook> hooks, Optional<Server> server) {
    record Server(List<NativeHook> nativeHooks) {}
}
