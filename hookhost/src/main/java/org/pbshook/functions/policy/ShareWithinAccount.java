package org.pbshook.functions.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.pbshook.config.Setting;
import org.pbshook.fairshare.Accounts;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.Ledger;
import org.pbshook.fairshare.UsageCopies;
import org.pbshook.functions.fairshare.AccountReconciler;
import org.pbshook.functions.fairshare.SchedulerRegistry;
import org.pbshook.hook.Hook;
import org.pbshook.pbs.SchedulerStatus;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.pbs.settings.ShellCommands;

/** Shares by account, then by user inside it. */
final class ShareWithinAccount extends Policy {
    /** A job that names no walltime still counts in the cycle that starts it, so that users who tie take turns. */
    private static final String FORMULA = "ncpus*max(walltime,1)";

    private static final String TOPIC = "accounts";
    private static final int FIRST_ID = 100;

    ShareWithinAccount() {
        super(
                "share_within_account",
                "One user's jobs crowd out the other users of an account.",
                List.of("fairshare.share_accounts("));
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) throws IOException {
        List<Prerequisite> needs = new ArrayList<>();
        List<String> named = hook.settings()
                .get("accounts")
                .map(list -> list.items().stream().map(Setting::text).distinct().toList())
                .orElse(List.of());
        List<FairsharePrerequisites> schedulers = FairsharePrerequisites.of(this, site);
        Set<String> declared = new HashSet<>();
        for (FairsharePrerequisites each : schedulers) {
            boolean byAccount = each.settings().isByAccount();
            needs.addAll(each.fairShareOn(!byAccount));
            needs.addAll(each.preferredFormula(FORMULA));
            String cause = "%s: fairshare_entity is %s, so share_within_account does nothing"
                    .formatted(each.scheduler().configFile(), each.settings().entity());
            String line = "fairshare_entity: " + FairshareSettings.ACCOUNT_ATTRIBUTE;
            needs.add(Prerequisite.of("fairshare_entity", cause, SetupStep.config(each.scheduler(), line))
                    .metIf(byAccount));
            needs.addAll(configurationMismatches(each, named));
            declared.addAll(Accounts.of(each.tree()).declared(Optional.empty()));
            declared.addAll(Accounts.of(each.tree()).splitAccounts());
        }
        boolean blank = schedulers.stream()
                .allMatch(each -> each.tree().group().declarations().isEmpty());
        for (String account : named) {
            if (blank && Accounts.isValidName(account)) {
                String line = "%s %d root 10".formatted(account, FIRST_ID + named.indexOf(account));
                for (LocalScheduler scheduler : site.schedulers()) {
                    String cause = "share_within_account names %s, but %s declares no account"
                            .formatted(account, scheduler.groupFile());
                    needs.add(Prerequisite.of(TOPIC, cause, SetupStep.group(scheduler, line)));
                }
            } else if (!declared.contains(account)) {
                needs.add(Prerequisite.manual(
                        TOPIC,
                        "share_within_account's configuration is refused: " + Accounts.invalidAccountMessage(account),
                        "correct the name under accounts, or add a line \"NAME ID root SHARES\" to resource_group"));
            }
        }
        if (named.isEmpty() && declared.isEmpty()) {
            needs.add(Prerequisite.warning(
                    TOPIC,
                    "share_within_account has no account to share, since resource_group declares none",
                    "list yours under accounts in its configuration, and run pbshook enable share_within_account"));
        }
        return needs;
    }

    /** Where what is shared differs from the configuration, and only a command can change that. */
    private static List<Prerequisite> configurationMismatches(FairsharePrerequisites each, List<String> named) {
        String scheduler = each.scheduler().name();
        String fs = scheduler.equals(SchedulerStatus.DEFAULT)
                ? "pbshook fs "
                : ShellCommands.command("pbshook", "fs", "-I", scheduler) + " ";
        if (each.directory().areAccountsMerged()) {
            return List.of(Prerequisite.warning(
                    TOPIC,
                    "share_within_account does nothing, because the accounts have been merged",
                    fs + "--split-accounts"));
        }
        return Accounts.of(each.tree()).splitAccounts().stream()
                .filter(account -> !named.isEmpty() && !named.contains(account))
                .sorted()
                .map(account -> Prerequisite.warning(
                        TOPIC,
                        "%s is not in share_within_account's configuration, but stays shared until you merge it"
                                .formatted(account),
                        "list it under accounts again, or run " + fs
                                + ShellCommands.command("--merge-accounts", account)))
                .toList();
    }

    /** Without the hook, jobs would be charged to their account as a group, whose usage the scheduler never saves. */
    @Override
    public List<Cleanup> cleanups(LiveSite site, Hook hook) throws IOException {
        List<Cleanup> cleanups = new ArrayList<>();
        for (FairsharePrerequisites each : FairsharePrerequisites.of(this, site)) {
            Set<String> split = new TreeSet<>(Accounts.of(each.tree()).splitAccounts());
            if (!split.isEmpty()) {
                cleanups.add(new Cleanup(
                        "merge the users' usage into %s, keeping a copy as %s, and give waiting jobs their plain account names"
                                .formatted(
                                        String.join(", ", split), UsageCopies.pathPattern(each.directory(), "merge")),
                        pbsClient -> {
                            try (Ledger ledger = new Ledger(each.directory())) {
                                new AccountReconciler(new SchedulerRegistry(pbsClient, site.conf()))
                                        .merge(ledger, split, "pbshook disable", _ -> {});
                            }
                        }));
            }
        }
        return cleanups;
    }
}
