package org.pbshook.cli.fs;

import java.util.List;

/** What {@code fs} has been asked to do. */
enum FsMode {
    PRINT("-p", 0, 0, "Usage: pbsfs -[ptdgcs] [-I sched_name]"),
    TREE("-t", 0, 0, "Usage: pbsfs -[ptdgcs] [-I sched_name]"),
    GET("-g", 1, 1, "Usage: pbsfs [-I sched_name] -g <fairshare_entity>"),
    COMPARE("-c", 2, 2, "Usage: pbsfs [-I sched_name] -c <entity1> <entity2>"),
    SET("-s", 2, 2, "Usage: pbsfs [-I sched_name] -s <fairshare_entity> <usage>"),
    ADD("-a", 2, 2, "Usage: pbsfs [-I sched_name] -a <fairshare_entity> <delta>"),
    DECAY("-d", 0, 0, "Usage: pbsfs [-I sched_name] -d"),
    TRIM("-e", 0, 0, "Usage: pbsfs [-I sched_name] -e"),
    VIEW("--view", 0, 1, "Usage: pbshook fs --view [ENTITY]"),
    HISTORY("--history", 0, 1, "Usage: pbshook fs --history [ENTITY] [--limit N]"),
    SYNC("--sync", 0, 0, "Usage: pbshook fs --sync"),
    RESTORE("--restore", 0, 1, "Usage: pbshook fs --restore [FILE]"),
    MERGE_ACCOUNTS("--merge-accounts", 0, Integer.MAX_VALUE, "Usage: pbshook fs --merge-accounts [ACCOUNT...]"),
    SPLIT_ACCOUNTS("--split-accounts", 0, 0, "Usage: pbshook fs --split-accounts"),
    VERSION("--version", 0, 0, "Usage: pbsfs --version"),
    HELP("--help", 0, Integer.MAX_VALUE, "");

    private final String option;
    private final int minOperands;
    private final int maxOperands;
    private final String usage;

    FsMode(String option, int minOperands, int maxOperands, String usage) {
        this.option = option;
        this.minOperands = minOperands;
        this.maxOperands = maxOperands;
        this.usage = usage;
    }

    static FsMode of(String option) {
        for (FsMode mode : values()) {
            if (mode.option.equals(option.equals("-h") ? HELP.option : option)) {
                return mode;
            }
        }
        throw new IllegalArgumentException("unknown option " + option + "; see pbshook fs --help");
    }

    void checkOperands(List<String> operands) {
        if (operands.size() < minOperands || operands.size() > maxOperands) {
            throw new IllegalArgumentException(usage);
        }
    }

    @Override
    public String toString() {
        return option;
    }
}
