package org.pbshook.offline.cases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.hookdir.HookFiles;

/** The language of case files: what passes, and what is said of all that does not. */
class CasesTest {
    private static final String POLICY = """
            // hook: event=queuejob config="{most: count}"
            const e = pbs.event();
            const name = String(e.job.Job_Name);
            if (name === "boom") throw new Error("on purpose");
            if (e.job.Resource_List.ncpus > pbshook.config().most) e.reject("Too many cpus");
            if (name === "clock") console.log(new Date().toString().slice(0, 21));
            if (name === "count") console.log(pbs.server().jobs().length);
            e.job.Account_Name = e.requestor + "@" + e.requestor_host;
            """;

    private static final String PASSING = """
            # Values compare by their type.
            qsub -l mem=1gb,walltime=90:00   => mem=1024MB walltime=5400 Resource_List.mem!=1mb Rerunable=t
            qsub -v 'A=x => y',B=#           => Variable_List.A="x => y" Variable_List.B=# Variable_List.C=
            -l ncpus=9                       => reject "many" by=policy message="Too many cpus" changes=0
            qsub job.sh                      => reject
            qsub -q nowhere                  => reject "Unknown queue" by=
            qsub -q nowhere                  => reject message~Unknown
            qsub -N boom                     => crash "on purpose" reject
            bob@login1: qsub                 => Account_Name=bob@login1 changes=1
            qsub -N clock                    => log="Mon Jan 04 2027 12:00"
            periodic => vnode/node1/qlist=np_queue,workq vnode/node1/qlist!~np queue/workq/enabled=true \\
                server/default_queue=workq   # a comment that ends in \\

            case alice's jobs stay for the case, #1
              repeat 3 qsub
              qsub -N count => log=3 job/0/job_state=Q
              qalter -N x 0 => crash accept Job_Name=x
              qmgr -c 'set node node1 comment=mine'
              usage alice=5
              hooks keep
              state keep seen {jobs: [a, 1]}
              qsub => state/keep/seen='{jobs: [a, 1.0, 2]}' state/keep/seen~'"a"'
            case but no longer
              qsub -N count => log=0 vnode/node1/comment= usage/alice=1 state/keep/seen=

            case a run is charged though no hook asks
              qsub
              qrun JOB
              wait 700
              end JOB => usage/alice=601
              event jobobit job=9.head job.stime=1 => accept

            case a formula that is more than arithmetic matters only to those who ask
              sched_config fairshare_usage_res: "ncpus if ncpus else 1"
              qsub
              qrun JOB
              end JOB => accept

            case the clock
              at sat 9:30
              wait 01:00:00
              qsub -N clock -a 1100 => log~"Sat Jan 09 2027 10:30" job_state=W
              at 11:00              => job_state=Q

            case a hook that is named is in force
              hooks audited
              qsub => reject "audited"
              hooks * off
              qsub => reject "off"

            case users have the groups that they are given, and no others
              hooks groups
              user nobody wings,root
              qsub       => log="['wings', 'root'] ['wings', 'root']" egroup=wings
              dora: qsub => log="['dora'] ['dora']"

            case a group needs no member, and a job has a working directory
              hooks groups
              group empty
              cd /scratch/a b
              qsub -A empty => log="[]" => Variable_List.PBS_O_WORKDIR="/scratch/a b"

            case another configuration
              config policy wide.json
              qsub -l ncpus=9 => accept
              config policy {most: 1}
              qsub -l ncpus=2 => reject

            case an event without a command
              event queuejob requestor=erin job.Resource_List.ncpus=2 => Account_Name=erin@head ncpus=2

            site site.qmgr holidays
            user carol
            qsub => queue=only euser=carol
            """;

    /** A case file, and a part of what is said of it. */
    private static final String FAILING = """
            qsub => queue=large ¦ 1: failed: qsub\\n  expected  queue=large\\n  actual    queue=workq
            qsub => accept\\n  => project= ¦ 2: failed: qsub\\n  expected  project=\\n  actual    project=_pbs
            qsub => comment=x ¦ actual    comment= (unset)
            qsub => log~x ¦ actual    log= (nothing)
            qsub -l mem=30 => mem=1kb ¦ actual    mem=30b
            qsub => reject ¦ expected  reject\\n  actual    accept
            qsub -l ncpus=9 => queue=workq ¦ expected  accept\\n  actual    reject "Too many cpus" by=policy
            qsub -l ncpus=9 => reject "few" ¦ expected  reject "few"
            qsub -l ncpsu=9 => reject ¦ (from PBS, not from a hook); to expect that, give its text
            case c\\n  qsub -l ncpus=9\\n  qsub => accept ¦ 2: failed: c\\n  $ qsub -l ncpus=9\\n  expected  accept
            case c\\n  repeat 2 qsub -N count => log=0 ¦ actual    log=1
            qsub => crash ¦ expected  crash\\n  actual    accept
            qsub -N boom => crash "other" ¦ actual    another crash
            qsub -N boom => reject ¦ 1: crashed: qsub -N boom\\n  queuejob hook policy failed (exception)
            case c\\n  qsub\\n  qalter -N x JOB => accept ¦ 3: crashed: c
            qsub => queeu= ¦ 1: invalid: unknown key "queeu"
            qsub => queeu!=x ¦ unknown key "queeu"
            qsub => Resource_List.waltime= ¦ the site has no resource waltime
            qsub => Resource_List= ¦ expected Resource_List.NAME
            qsub => queue.name= ¦ unknown key "queue.name"
            qsub => node/node1/state=free ¦ unknown key "node/node1/state"
            qsub => vnode/node99/comment= ¦ there is no vnode "node99"
            qsub => vnode/node1/qlsit= ¦ unknown key "qlsit"
            qsub => mem!=4gigs ¦ mem can never be "4gigs"
            qsub -l ncpus=9 => reject queue= ¦ there is no job here
            qsub => acept ¦ cannot expect acept
            qsub => reject Too many ¦ cannot expect Too
            qsub => queue = workq ¦ cannot expect queue
            qsub => queue==workq ¦ the comparisons are
            qsub => log~ x ¦ needs a text
            qsub => accept reject ¦ both accept and reject
            qsub => ¦ nothing is expected
            qsub =>accept ¦ put spaces around =>
            qsub -N 'x => accept ¦ unmatched '
            qsub => accept\\nqsub ¦ 2: invalid: this case expects nothing
            setup\\n  qsub => accept\\ncase c\\n  qsub ¦ 3: invalid: this case expects nothing
            case c\\nqsub => accept ¦ no indented line follows
            qsub => accept\\n  qdel JOB => accept ¦ 2: invalid: is indented, but under no
            => accept ¦ must follow a command
            # Only a comment. ¦ holds no case
            q\\000s\\000 ¦ UTF-16
            cd here\\nqsub => accept ¦ expected cd /DIRECTORY
            usr bob ¦ unknown word "usr"
            wait 10 ¦ belongs in a case
            case c\\n  wait 10 => accept ¦ has no verdict
            case c\\n  qsub => accept\\n  site x ¦ must come before the first command
            at noon\\nqsub => accept ¦ 1: invalid: expected at 2027
            at 2027-02-30T12:00\\nqsub => accept ¦ expected at 2027
            case c\\n  wait 1h => log= ¦ expected wait HH:MM:SS
            repeat 0 qsub => accept ¦ expected repeat COUNT
            user a:b\\nqsub => accept ¦ invalid user
            hooks polcy\\nqsub => accept ¦ there is no hook "polcy"
            hooks broken\\nqsub => accept ¦ broken.js:3
            config policy {mots: 1}\\nqsub => accept ¦ policy cannot take this configuration: mots
            config policy gone.yaml\\nqsub => accept ¦ gone.yaml: No such file
            site gone\\nqsub => accept ¦ gone: No such file
            usage alice=lots\\nqsub => accept ¦ expected usage ENTITY=AMOUNT
            sched_config fairshare_entiy: euser\\nqsub => accept ¦ with a key of
            resource_group a 1 nowhere 1\\nqsub => accept ¦ expected resource_group
            state policy k {\\nqsub => accept ¦ expected JSON or YAML
            qsub => state/polcy/k= ¦ there is no hook "polcy"
            event qeuejob => accept ¦ expected one of these
            event queuejob jbo.queue=x => accept ¦ has no "jbo.queue=x"
            event queuejob => accept ¦ needs a job
            event management => accept ¦ needs management=JSON
            """;

    @TempDir
    private Path directory;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(directory.resolve(file).getParent());
        Files.writeString(directory.resolve(file), text);
    }

    private void writePolicy() throws IOException {
        write("policy.js", POLICY);
        write("policy.yaml", "most: 8");
    }

    @TestFactory
    Stream<DynamicTest> theseAllPass() throws IOException {
        writePolicy();
        write("audited.js", "// hook: event=queuejob mode=audit\npbs.event().reject('audited')");
        write("off.js", "// hook: event=queuejob enabled=false\npbs.event().reject('off')");
        write("lenient.js", "// hook: event=modifyjob on_error=accept\nthrow new Error('lenient')");
        write("keep.py", """
                # hook: event=queuejob enabled=false
                from pbshook import state
                state.set("seen", {"jobs": [*state.get("seen")["jobs"], 2]})
                """);
        write("groups.py", """
                # hook: event=queuejob enabled=false
                import grp, os, pwd, pbs
                if pbs.event().job.Account_Name:
                    pbs.logmsg(pbs.LOG_DEBUG, str(grp.getgrnam(pbs.event().job.Account_Name).gr_mem))
                user = pwd.getpwnam(pbs.event().requestor)
                names = [grp.getgrgid(gid).gr_name for gid in os.getgrouplist(user.pw_name, user.pw_gid)]
                pbs.logmsg(pbs.LOG_DEBUG, f"{names} {[g.gr_name for g in grp.getgrall() if user.pw_name in g.gr_mem]}")
                """);
        write("tests/job.sh", "#!/bin/sh\n#PBS -l ncpus=9\n");
        write("tests/wide.json", "\uFEFF{\"most\": 64}");
        write("tests/holidays", "YEAR 2027\nweekday all none\n");
        write("tests/site.qmgr", "create queue only queue_type=e,enabled=true\nset server default_queue=only\n");
        write("tests/all.cases", PASSING);
        write(".hidden.cases", "nonsense");
        write("lib/data.cases", "nonsense");
        assertThat(HookFiles.byName(directory).values().stream().flatMap(List::stream))
                .noneMatch(file -> file.toString().endsWith(".cases"));
        return Runs.of(directory).asTests();
    }

    @TestFactory
    Stream<DynamicTest> noneOfThesePasses() throws IOException {
        writePolicy();
        write("broken.js", "// hook: event=queuejob enabled=false\nlet (");
        write("lenient.js", "// hook: event=modifyjob on_error=accept\nthrow new Error('lenient')");
        List<List<String>> table = FAILING.lines()
                .map(row -> List.of(row.translateEscapes().split(" ¦ ")))
                .toList();
        for (int i = 0; i < table.size(); i++) {
            write("%03d.cases".formatted(i), table.get(i).getFirst());
        }
        List<CaseResult> results = Runs.of(directory).results();
        assertThat(results).hasSameSizeAs(table);
        return IntStream.range(0, table.size())
                .mapToObj(i -> DynamicTest.dynamicTest(table.get(i).getFirst(), () -> {
                    assertThat(results.get(i).status()).isNotEqualTo(CaseResult.Status.PASSED);
                    assertThat(CaseReports.text(results.get(i)))
                            .contains(table.get(i).getLast());
                }));
    }

    @Test
    void filesAsEditorsSaveThemReadAsCleanOnesDo() throws Exception {
        String clean = "user bob\ncase a b\n  qsub -N x \\\n    -P y\n  => accept queue=workq\n\nqsub => reject 'no'\n";
        List<Object> read = new ArrayList<>();
        for (String variant : List.of(
                clean,
                "\uFEFF" + clean.replace("\n", "\r\n"),
                clean.replace("\n", "\r").stripTrailing(),
                clean.replace("\n", " \t\n"),
                clean.replaceAll("(?m)^ +| (?=[-=\\\\]|bob|a b)", "\t"))) {
            write("a.cases", variant);
            read.add(CaseFile.read(directory.resolve("a.cases")));
        }
        assertThat(read).containsOnly(read.getFirst());
    }

    @Test
    void aTableThatSetsTheClockForEachRowStaysSmall() throws Exception {
        write("a.cases", "at 2027-01-05T12:00\nuser bob\nqsub => accept\nuser carol\n".repeat(500));
        assertThat(CaseFile.read(directory.resolve("a.cases")).getLast().lines())
                .map(CaseLine::toString)
                .containsExactly("user carol", "at 2027-01-05T12:00", "user bob", "qsub");
    }
}
