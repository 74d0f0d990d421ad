package org.pbshook.pbs;

import java.lang.foreign.MemorySegment;
import org.pbshook.posix.CLibrary.Symbol;

/** The functions of libpbs that {@link LibPbs} calls. */
interface LibPbsFunctions {
    @Symbol("pbs_connect")
    int connect(MemorySegment server);

    @Symbol("pbs_disconnect")
    int disconnect(int connection);

    @Symbol("pbs_statserver")
    MemorySegment statServer(int connection, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_statsched")
    MemorySegment statSched(int connection, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_statque")
    MemorySegment statQueue(int connection, MemorySegment name, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_statvnode")
    MemorySegment statVnode(int connection, MemorySegment name, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_statjob")
    MemorySegment statJob(int connection, MemorySegment name, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_statresv")
    MemorySegment statResv(int connection, MemorySegment name, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_stathook")
    MemorySegment statHook(int connection, MemorySegment name, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_selstat")
    MemorySegment selStat(int connection, MemorySegment criteria, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_statfree")
    void statFree(MemorySegment status);

    @Symbol("pbs_alterjob")
    int alterJob(int connection, MemorySegment id, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_asyalterjob")
    int asyAlterJob(int connection, MemorySegment id, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_submit_resv")
    MemorySegment submitResv(int connection, MemorySegment attributes, MemorySegment extend);

    @Symbol("pbs_manager")
    int manager(
            int connection, int command, int type, MemorySegment name, MemorySegment attributes, MemorySegment extend);

    @Symbol("__pbs_errno_location")
    MemorySegment errnoLocation();

    @Symbol("pbs_geterrmsg")
    MemorySegment errorMessage(int connection);

    @Symbol("pbse_to_txt")
    MemorySegment errorText(int code);
}
