package org.pbshook.live;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.format.Json;

/** Seeded lines of Python that assign valid and invalid values to the job {@code j}. */
record RandomAssignments(Random random) {
    private static final String TEXTS = "|x|two words| lead|trail |a,b|a=b|a:b|a/b|a\\b|\"q\"|it's|-1|0|%";
    private static final String NUMBERS = "0|1|2|-1|17|1023|1024|-1025|99999999999";
    private static final String BOOLEANS = "True|False";

    /** Each row is a target, the form of its value, and the texts for that form. */
    private static final List<String> TARGETS = List.of(
            "Job_Name;S;" + TEXTS + "|ok_name-1.x+|9lives",
            "Account_Name;S;" + TEXTS,
            "project;S;" + TEXTS,
            "comment;S;" + TEXTS,
            "gridname;S;" + TEXTS,
            "node_set;S;" + TEXTS,
            "Remove_Files;S;|o|e|oe|eo|n|x|oo|no|oe ",
            "tolerate_node_failures;S;|all|job_start|none|ALL|some",
            "sandbox;S;|HOME|private|O_WORKDIR|other",
            "Output_Path;S;|/dev/null|out.txt|head:/tmp/x|head:|other:rel|/a b|/tmp/",
            "Error_Path;S;|/dev/null|err.txt|head:/tmp/x|head:|/a,b",
            "queue;pbs.server().queue(S);workq|debug|gpu|router|p_queue|nosuch",
            "Checkpoint;pbs.checkpoint(S);|n|s|c|u|w|c=5|c=0|w=10|c=x|x",
            "Hold_Types;pbs.hold_types(S);|n|u|s|o|p|us|uos|nu|x",
            "Join_Path;pbs.join_path(S);|oe|eo|n|o",
            "Keep_Files;pbs.keep_files(S);|o|e|oe|n|d|oed|nd|x",
            "Mail_Points;pbs.mail_points(S);|n|a|abe|j|aj|abej|x|na",
            "Mail_Users;pbs.email_list(S);|alice|a@example.org|a@x,b@x|a b|a@x, b",
            "group_list;pbs.group_list(S);|alice|bob|nosuch|alice@head|bob@other|alice,bob",
            "User_List;pbs.user_list(S);|alice|bob|root|nosuch|alice@head|bob@other",
            "Shell_Path_List;pbs.path_list(S);|/bin/sh|sh|/bin/sh@head,/bin/bash|/a,/b",
            "stagein;pbs.staging_list(S);|a@head:/b|a|a@head:/b,c@head:/d",
            "depend;pbs.depend(S);|afterok:999999|on:2|on:x|on:0|afterok|before:999999|later:1",
            "array_indices_submitted;pbs.range(S);|1-3|0-9:3|3-1|1-1|1-20000|1-2:5|x",
            "eligible_time;pbs.duration(S);10|1:00:00|x",
            "Priority;N;" + NUMBERS,
            "umask;N;" + NUMBERS + "|77|8",
            "run_count;N;" + NUMBERS,
            "sched_hint;N;" + NUMBERS,
            "max_run_subjobs;N;" + NUMBERS,
            "Execution_Time;N;0|1|-1|2100000000",
            "Rerunable;N;" + BOOLEANS,
            "topjob_ineligible;N;" + BOOLEANS,
            "no_stdio_sockets;N;" + BOOLEANS,
            "release_nodes_on_stageout;N;" + BOOLEANS,
            "create_resv_from_job;N;" + BOOLEANS,
            "Resource_List['ncpus'];N;" + NUMBERS,
            "Resource_List['ngpus'];N;" + NUMBERS,
            "Resource_List['mpiprocs'];N;" + NUMBERS,
            "Resource_List['nodect'];N;" + NUMBERS,
            "Resource_List['nice'];N;" + NUMBERS,
            "Resource_List['weight'];N;0.5|-2.25|1e3|1.23456|7",
            "Resource_List['ssd'];N;" + BOOLEANS,
            "Resource_List['app'];S;" + TEXTS,
            "Resource_List['qlist'];S;" + TEXTS,
            "Resource_List['host'];S;|head|n1|a b",
            "Resource_List['nodes'];S;|1|2:ppn=2|n1|0|x:ppn=y",
            "Resource_List['preempt_targets'];S;|NONE|queue=workq|Resource_List.app=x|junk",
            "Resource_List['mem'];pbs.size(S);0|1kb|1536mb|2GB|1w|99999tb|1.5gb",
            "Resource_List['scratch'];pbs.size(S);0|10|3tb",
            "Resource_List['walltime'];pbs.duration(S);0|59|1:30|100:00:00|1:99|10.5|99999:00:00",
            "Resource_List['soft_walltime'];pbs.duration(S);0|59|100:00:00",
            "Resource_List['min_walltime'];pbs.duration(S);0|59|100:00:00",
            "Resource_List['max_walltime'];pbs.duration(S);0|59|100:00:00",
            "Resource_List['place'];pbs.place(S);|pack|scatter:excl|group=host|group=ncpus|free:pack|excl",
            "Resource_List['select'];pbs.select(S);|1|0|2:ncpus=2|ncpus=x|1:nosuch=1|1:walltime=10|1:ncpus=1:ncpus=2"
                    + "|1:ncpus=-1|0:ncpus=1+1:mem=1gb|1:mem=1.5gb|1:ssd=maybe|1:mpiprocs=2:ncpus=0|2:qlist=a",
            "estimated['start_time'];N;1|2100000000");

    String next() {
        return Stream.generate(this::line).limit(random.nextInt(4) == 0 ? 2 : 1).collect(Collectors.joining("; "));
    }

    private String line() {
        if (random.nextInt(5) == 0) {
            String name = pick(random.nextInt(3) == 0 ? "OLD| A|A |A B|A,B|A=B|A\\B|" : "NEW");
            String value = Stream.generate(() -> pick("a|b| |,|\\|\\\\|\\,|\"|'|=|\t|\n"))
                    .limit(random.nextInt(5))
                    .collect(Collectors.joining());
            return "j.Variable_List[%s] = %s".formatted(quoted(name), random.nextInt(15) == 0 ? "None" : quoted(value));
        }
        String[] row = TARGETS.get(random.nextInt(TARGETS.size())).split(";");
        String text = pick(row[2]);
        String value = row[1].equals("N") ? text : row[1].replace("S", quoted(text));
        return "j.%s = %s".formatted(row[0], random.nextInt(15) == 0 ? "None" : value);
    }

    private String pick(String choices) {
        String[] all = choices.split("\\|", -1);
        return all[random.nextInt(all.length)];
    }

    private static String quoted(String text) {
        return Json.MAPPER.valueToTree(text).toString();
    }
}
