package org.pbshook.functions.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.chunks.ServerResources;
import org.pbshook.fairshare.Accounts;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.fairshare.UsageFormula;
import org.pbshook.model.ErrorText;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.pbs.settings.SiteFile;

/**
 * What the fairshare policies need of one scheduler.
 *
 * @param tree as declared, without usage
 */
record FairsharePrerequisites(String policy, LocalScheduler scheduler, ShareTree tree) {
    static final String TOPIC = "fairshare";

    private static final String ENFORCE = "fairshare_enforce_no_shares";
    private static final String STOCK_FORMULA = "cput";
    private static final int MAX_NAMES_IN_MESSAGE = 10;

    static List<FairsharePrerequisites> of(Policy policy, LiveSite site) throws IOException {
        List<FairsharePrerequisites> all = new ArrayList<>();
        for (LocalScheduler scheduler : site.schedulers()) {
            FairshareSettings settings = new SchedPriv(scheduler.directory()).settings();
            ResourceGroup group = ResourceGroup.parse(SiteFile.read(scheduler.groupFile()));
            all.add(new FairsharePrerequisites(
                    policy.name(), scheduler, new ShareTree(settings, group, UsageFile.EMPTY)));
        }
        return all;
    }

    FairshareSettings settings() {
        return tree.settings();
    }

    SchedPriv directory() {
        return new SchedPriv(scheduler.directory());
    }

    /**
     * Requires that fairshare is on, and stops no job that runs today.
     *
     * @param newEntities whether the policy is about to change who is charged
     */
    List<Prerequisite> fairShareOn(boolean newEntities) {
        List<Prerequisite> needs = new ArrayList<>();
        String cause =
                "%s needs fair_share, but it is off%s in %s, so the scheduler charges nothing for jobs that start then"
                        .formatted(policy, settings().isEverOn() ? " for part of the day" : "", scheduler.configFile());
        SetupStep switchOn = SetupStep.config(scheduler, "fair_share: true ALL");
        needs.add(Prerequisite.of(TOPIC, cause, switchOn).metIf(settings().isAlwaysOn()));
        boolean enforced =
                scheduler.config().all(ENFORCE).isEmpty() || scheduler.config().isOn(ENFORCE, true);
        // A site that already shares among entities of its own may mean to keep all others out.
        boolean deliberate = settings().isAlwaysOn()
                && !newEntities
                && !tree.group().declarations().isEmpty();
        Prerequisite unknown = Prerequisite.of(
                        "unknown_shares",
                        "%s: unknown_shares is not above 0, so with %s every entity that resource_group does not declare has zero shares, and its jobs never run"
                                .formatted(scheduler.configFile(), policy),
                        SetupStep.config(scheduler, "unknown_shares: 10"))
                .metIf(!enforced || settings().unknownShares() > 0);
        needs.add(deliberate && unknown.met().equals(Optional.of(false)) ? unknown.optional() : unknown);
        List<String> stopped = tree.group().declarations().stream()
                .flatMap(line -> tree.find(line.name()).stream())
                .filter(share -> !share.isGroup() && share.target() == 0)
                .map(share -> share.name())
                .filter(name -> !name.equals(Accounts.pastUsageEntry(Accounts.accountOf(name))))
                .toList();
        if (enforced && !stopped.isEmpty()) {
            String names = String.join(", ", stopped.subList(0, Math.min(stopped.size(), MAX_NAMES_IN_MESSAGE)))
                    + (stopped.size() > MAX_NAMES_IN_MESSAGE ? " and others" : "");
            String edit = "give them and their groups shares, or write " + ENFORCE + ": false in sched_config";
            needs.add(Prerequisite.warning(
                    "shares",
                    "%s gives zero shares to %s, so with %s their jobs never run"
                            .formatted(scheduler.groupFile(), names, policy),
                    scheduler.thenReload(edit)));
        }
        return needs;
    }

    /** A formula that suits the policy, where the site has not chosen one. */
    List<Prerequisite> preferredFormula(String formula) {
        boolean unchosen = !settings().isEverOn() && settings().formula().equals(STOCK_FORMULA);
        return unchosen || settings().formula().equals(formula)
                ? List.of(formula(formula, "is PBS's default"))
                : List.of();
    }

    /** Requires this formula. */
    Prerequisite formula(String formula, String fault) {
        String cause = "%s: fairshare_usage_res, \"%s\", %s; %s needs another"
                .formatted(scheduler.configFile(), settings().formula(), fault, policy);
        String line = "fairshare_usage_res: " + (formula.contains(" ") ? '"' + formula + '"' : formula);
        return Prerequisite.of("fairshare_usage_res", cause, SetupStep.config(scheduler, line))
                .metIf(settings().formula().equals(formula));
    }

    /** Requires that the scheduler charges runs, by a formula from which each run's charge can be worked out. */
    List<Prerequisite> chargesRuns(LiveSite site, String preferred) {
        List<Prerequisite> needs = fairShareOn(false);
        needs.addAll(preferredFormula(preferred));
        String fix = scheduler.thenReload(
                "write fairshare_usage_res: %s in %s".formatted(preferred, scheduler.configFile()));
        formulaFault(site)
                .ifPresent(fault ->
                        needs.add(Prerequisite.manual("fairshare_usage_res", policy + " cannot work: " + fault, fix)));
        return needs;
    }

    private Optional<String> formulaFault(LiveSite site) {
        UsageFormula formula;
        try {
            formula = new UsageFormula(settings().formula());
        } catch (IllegalArgumentException e) {
            return Optional.of(ErrorText.of(e));
        }
        if (formula.resources().isEmpty() || settings().formula().equals(UsageIsRunningCpus.FORMULA)) {
            return Optional.of("with this fairshare_usage_res, the scheduler charges nothing");
        }
        String fault = "fairshare_usage_res names %s, which is no numeric resource, so the scheduler charges nothing";
        return site.cluster().stream()
                .flatMap(cluster ->
                        formula.resources().stream().filter(name -> !ServerResources.isNumeric(cluster, name)))
                .findFirst()
                .map(fault::formatted);
    }
}
