package org.pbshook.cli.doctor;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.pbshook.files.CommaList;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.ShellCommands;

/** Lines of {@code sched_config} that the scheduler logs as unknown or obsolete, and resources that do not exist. */
final class SettingChecks {

    private static final Set<String> KNOWN = words("""
            allow_aoe_calendar backfill_prime by_queue dedicated_prefix fair_share fairshare_decay_factor
            fairshare_decay_time fairshare_enforce_no_shares fairshare_entity fairshare_usage_res job_sort_key
            max_job_check node_sort_key nonprimetime_prefix peer_queue preempt_attempts preemptive_sched
            prime_exempt_anytime_queues prime_spill primetime_prefix provision_policy resource_unset_infinite resources
            resv_confirm_ignore round_robin server_dyn_res smp_cluster_dist strict_ordering unknown_shares
            update_comments""");

    /** PBS 20 reads these too. */
    private static final Set<String> KNOWN_UNTIL_PBS_20 = words("""
            assign_ssinodes cpus_per_ssinode dont_preempt_starving help_starving_jobs load_balancing load_balancing_rr
            max_starve mem_per_ssinode mom_resources opt_backfill_fuzzy_time preempt_checkpoint preempt_fairshare
            preempt_requeue preempt_starving preempt_suspend""");

    /** Each of these is now an attribute of the scheduler. */
    private static final Set<String> MOVED_TO_QMGR =
            words("preempt_order preempt_prio preempt_queue_prio preempt_sort");

    private static final String STARVING_ADVICE =
            "to favour jobs that have waited long, use eligible_time in job_sort_formula";

    /** Settings that have no effect, each with what replaces it. */
    private static final Map<String, String> DROPPED = Map.of(
            "help_starving_jobs", STARVING_ADVICE,
            "max_starve", STARVING_ADVICE,
            "log_filter", "to choose what is logged, set the scheduler's log_events with qmgr",
            "node_group_key", "to group nodes, set the server's node_group_key with qmgr",
            "sort_queues", "queues are always sorted by priority",
            "sync_time", "usage is saved without it");

    /** Settings that still work, each with what replaces it. */
    private static final Map<String, String> DEPRECATED = Map.of(
            "strict_fifo", "strict_ordering",
            "backfill", "the server's backfill_depth",
            "half_life", "fairshare_decay_time and fairshare_decay_factor",
            "sort_nodes", "node_sort_key");

    private SettingChecks() {}

    static List<Finding> of(LiveSite site, LocalScheduler scheduler) {
        // While the server is down, the release is taken to be a current one.
        boolean old = site.cluster()
                .flatMap(cluster -> cluster.find(ObjectKind.SERVER, ""))
                .flatMap(server -> server.get("pbs_version"))
                .filter(version -> version.matches("(?:1[0-9]|20)\\..*"))
                .isPresent();
        List<Finding> findings = new ArrayList<>();
        for (SchedConfig.Line line : scheduler.config().lines()) {
            if (!line.key().startsWith(SafeText.BYTE_ORDER_MARK) && !(old && KNOWN_UNTIL_PBS_20.contains(line.key()))) {
                checkLine(scheduler, line).ifPresent(findings::add);
            }
        }
        for (SchedConfig.Line line : scheduler.config().all("resources")) {
            site.cluster().ifPresent(cluster -> checkResourcesDefined(scheduler, line, cluster, findings));
        }
        return findings;
    }

    private static Optional<Finding> checkLine(LocalScheduler scheduler, SchedConfig.Line line) {
        String key = line.key();
        String where = scheduler.locationOf(line) + ": ";
        String remove = key.matches("\\w+") && !line.value().isEmpty()
                ? ShellCommands.sed(scheduler.configFile(), "s/^\\s*%s\\s*:/# &/".formatted(key))
                : "remove the line";
        if (DEPRECATED.containsKey(key)) {
            String fix = scheduler.thenReload("use %s instead".formatted(DEPRECATED.get(key)));
            return Optional.of(Finding.warning(SchedConfig.FILE, where + key + " is obsolete", fix));
        }
        if (MOVED_TO_QMGR.contains(key)) {
            String cause = where + key + " is obsolete here, so the scheduler ignores it; it is now set with qmgr";
            String set = Finding.qmgr("set sched %s %s = \"%s\"", scheduler.name(), key, line.value());
            return Optional.of(Finding.inConfig(scheduler, cause, set + "\n" + remove));
        }
        if (DROPPED.containsKey(key)) {
            String cause = where + key + " is obsolete, so the scheduler ignores it; " + DROPPED.get(key);
            return Optional.of(Finding.inConfig(scheduler, cause, remove));
        }
        if (KNOWN.contains(key)) {
            String cause = where + key + " has no value, so the scheduler refuses the line";
            return line.value().isEmpty() ? Optional.of(Finding.inConfig(scheduler, cause, remove)) : Optional.empty();
        }
        Optional<String> meant = KNOWN.stream()
                .filter(known -> key.matches("\\w+") && editDistance(known, key.toLowerCase(Locale.ROOT)) <= 2)
                .min(Comparator.comparing((String known) -> editDistance(known, key))
                        .thenComparing(Comparator.naturalOrder()));
        String hint = meant.map("; did you mean %s?"::formatted).orElse("");
        String cause = where + key + " is unknown to the scheduler, which ignores the line" + hint;
        // Correcting the name would switch on a setting that the site has never run with.
        return Optional.of(Finding.inConfig(scheduler, cause, remove));
    }

    private static void checkResourcesDefined(
            LocalScheduler scheduler, SchedConfig.Line line, Cluster cluster, List<Finding> findings) {
        for (String name : CommaList.split(line.value())) {
            if (cluster.facts().resources().find(name).isEmpty()) {
                String cause = "%s: \"resources\" names %s, which the server does not define"
                        .formatted(scheduler.locationOf(line), name);
                boolean plain = name.matches("[\\w-]+") && line.value().contains(",");
                String removal = "/^\\s*resources\\s*:/s/,\\s*%1$s\\s*([,\"]|$)|([\":]\\s*)%1$s\\s*,\\s*/\\1\\2/"
                        .formatted(name);
                String fix = plain ? ShellCommands.sed(scheduler.configFile(), removal) : "correct or remove that name";
                findings.add(Finding.problem("resources", cause, scheduler.thenReload(fix)));
            }
        }
    }

    /** The Levenshtein distance. */
    private static int editDistance(String one, String other) {
        int[] row = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 1; i <= one.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= other.length(); j++) {
                int replaced = diagonal + (one.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[other.length()];
    }

    private static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+"));
    }
}
