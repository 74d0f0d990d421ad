package org.pbshook.functions.fairshare;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.pbshook.chunks.ServerResources;
import org.pbshook.fairshare.Accounts;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.Charge;
import org.pbshook.fairshare.EntityNames;
import org.pbshook.fairshare.JobRun;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** The functions of {@code pbshook.fairshare}. */
public final class FairshareFunctions {
    /**
     * The keys of a hook run's notes: the epoch of the charges that the run has read, and how many changes it has made.
     */
    private static final String EPOCH_NOTE = "fairshare epoch";

    private static final String CHANGE_COUNT_NOTE = "fairshare changes";
    private static final String SET_ALL_COUNT_NOTE = "fairshare calls of set_all";

    private final SiteFairshare site;

    private FairshareFunctions(SiteFairshare site) {
        this.site = site;
    }

    public static void addTo(HostFunctions hostFunctions, SiteFairshare site) {
        FairshareFunctions functions = new FairshareFunctions(site);
        hostFunctions
                .add("fairshare.usage", call -> functions.share(call).usage())
                .add("fairshare.share", call -> functions.share(call).target())
                .add("fairshare.factor", call -> functions.share(call).factor())
                .add("fairshare.add", call -> functions.change(call, Adjustment.Kind.ADD))
                .add("fairshare.set", call -> functions.change(call, Adjustment.Kind.SET))
                .add("fairshare.set_all", functions::setAll)
                .add("fairshare.charge", functions::charge)
                .add("fairshare.running", functions::running)
                .add("fairshare.account_name", functions::accountName)
                .add("fairshare.share_accounts", functions::shareAccounts);
    }

    private ShareNode share(FunctionCall call) throws IOException {
        return site.of(scheduler(call))
                .treeWithPending(call.cluster())
                .findOrNew(textArgument(call, "entity", "the entity"));
    }

    private boolean change(FunctionCall call, Adjustment.Kind kind) throws IOException {
        SchedulerFairshare fairshare = site.of(scheduler(call));
        ShareTree tree = fairshare.treeOnDisk();
        String entity = textArgument(call, "entity", "the entity");
        JsonNode amount = call.argument(kind == Adjustment.Kind.ADD ? "delta" : "usage");
        Adjustment adjustment =
                adjustment(call, tree, kind, entity, amount, optionalTextArgument(call, "key", "the key"));
        // An amount worked out from a charge is as old as that charge, should usage have decayed since.
        long epoch = (long) call.runNotes()
                .getOrDefault(EPOCH_NOTE + scheduler(call), tree.usage().lastDecay());
        return record(call, fairshare, List.of(adjustment), epoch) > 0;
    }

    private int setAll(FunctionCall call) throws IOException {
        SchedulerFairshare fairshare = site.of(scheduler(call));
        ShareTree tree = fairshare.treeWithPending(call.cluster());
        if (!call.argument("usages").isObject()) {
            throw new IllegalArgumentException("expected usage by entity, not " + call.argument("usages"));
        }
        Object ordinal = call.runNotes().merge(SET_ALL_COUNT_NOTE, 1, (count, _) -> (int) count + 1);
        String prefix = (call.eventKey().isEmpty() ? Adjustment.newKey() : call.eventKey()) + "/all" + ordinal + "/";
        List<Adjustment> differing = new ArrayList<>();
        for (Map.Entry<String, JsonNode> entry : call.argument("usages").properties()) {
            String entity = entry.getKey();
            Adjustment set =
                    adjustment(call, tree, Adjustment.Kind.SET, entity, entry.getValue(), Optional.of(prefix + entity));
            if (set.amount() != tree.find(entity).map(ShareNode::usage).orElse(UsageFile.FLOOR)) {
                differing.add(set);
            }
        }
        if (!call.isAudited()) {
            fairshare.saveCopyFor(call.hook().name());
        }
        return differing.isEmpty()
                ? 0
                : record(call, fairshare, differing, tree.usage().lastDecay());
    }

    /** Returns how many adjustments had new keys. */
    private static int record(FunctionCall call, SchedulerFairshare fairshare, List<Adjustment> adjustments, long epoch)
            throws IOException {
        int recorded = call.isAudited() ? adjustments.size() : fairshare.record(adjustments, epoch);
        for (Adjustment each : recorded > 0 ? adjustments : List.<Adjustment>of()) {
            String amount =
                    BigDecimal.valueOf(each.amount()).stripTrailingZeros().toPlainString();
            call.effects()
                    .accept("usage of " + each.entity() + (each.kind() == Adjustment.Kind.ADD ? " += " : " = ")
                            + amount);
        }
        return recorded;
    }

    /** Without a key, an event's changes are known by their order, so that none is repeated if it arrives again. */
    private static Adjustment adjustment(
            FunctionCall call,
            ShareTree tree,
            Adjustment.Kind kind,
            String entity,
            JsonNode amount,
            Optional<String> key) {
        tree.requireLeaf(entity);
        if (!amount.isNumber()) {
            throw new IllegalArgumentException("usage must be a number, not " + amount);
        }
        Object ordinal = call.runNotes().merge(CHANGE_COUNT_NOTE, 1, (count, _) -> (int) count + 1);
        String event = call.eventKey();
        String own = key.orElseGet(() -> event.isEmpty() ? Adjustment.newKey() : event + "/" + ordinal);
        String hook = call.hook().name();
        String why = optionalTextArgument(call, "why", "the reason").orElse("");
        return new Adjustment(hook + "/" + own, kind, entity, amount.doubleValue(), "hook " + hook, why);
    }

    private @Nullable Charge charge(FunctionCall call) throws IOException {
        String id = textArgument(call, "job", "the job");
        Optional<PbsObject> own = eventJob(call).filter(job -> job.name().equals(id));
        Optional<JobRun> run = own.or(
                        () -> id.isEmpty() ? Optional.empty() : call.cluster().find(ObjectKind.JOB, id))
                .flatMap(JobRun::of);
        if (run.isEmpty()) {
            return null;
        }
        String scheduler = site.schedulerOf(run.get().job().get("queue").orElse(""), !isServerWaiting(call));
        SchedulerFairshare fairshare = site.of(scheduler);
        Charge charge = fairshare.charge(
                run.get(), own.isPresent() && call.event().type() == EventType.JOBOBIT, call.cluster());
        call.runNotes().put(EPOCH_NOTE + scheduler, charge.epoch());
        return charge;
    }

    private Map<String, Double> running(FunctionCall call) throws IOException {
        if (isServerWaiting(call)) {
            throw new IllegalArgumentException("running() asks the server, so it is for periodic and jobobit hooks");
        }
        String resource = textArgument(call, "resource", "the resource");
        if (!ServerResources.isNumeric(call.cluster(), resource)) {
            throw new IllegalArgumentException("there is no numeric resource " + resource);
        }
        ShareTree tree = site.of(scheduler(call)).treeWithPending(call.cluster());
        Map<String, Double> totals = new TreeMap<>();
        tree.all().forEach(share -> totals.put(share.name(), 0.0));
        String ending = call.event().type() == EventType.JOBOBIT
                ? eventJob(call).flatMap(JobRun::of).map(JobRun::key).orElse("")
                : "";
        for (PbsObject job : site.running(scheduler(call), call.cluster())) {
            if (JobRun.of(job).filter(run -> !run.key().equals(ending)).isPresent()) {
                double amount =
                        JobRun.numericValues(job.entries("Resource_List")).getOrDefault(resource, 0.0);
                totals.merge(Accounts.chargedEntity(tree, tree.settings().entityOf(job)), amount, Double::sum);
            }
        }
        totals.keySet()
                .removeIf(name -> !EntityNames.isValid(name)
                        || tree.find(name).filter(ShareNode::isGroup).isPresent());
        return totals;
    }

    private @Nullable String accountName(FunctionCall call) throws IOException {
        String requested = textArgument(call, "requested", "the account");
        String user = textArgument(call, "user", "the user");
        String account = Accounts.accountOf(requested);
        // A list that share_accounts() refuses adds no account, and those that are shared already stay so.
        Optional<List<String>> only =
                firstUndeclared(accountsArgument(call)).isEmpty() ? accountsArgument(call) : Optional.of(List.of());
        for (SchedulerFairshare fairshare : schedulersByAccount()) {
            ShareTree tree = fairshare.treeOnDisk();
            Accounts accounts = Accounts.of(tree);
            if (accounts.splitAccounts().contains(account)
                    || accounts.declared(only).contains(account)) {
                if (fairshare.areAccountsMerged()) {
                    return account;
                }
                Optional<String> name = Accounts.nameFor(requested, user);
                if (name.isPresent()
                        && tree.find(name.get()).filter(Accounts::isMember).isEmpty()) {
                    call.effects().accept("fairshare entry for " + name.get());
                    if (!call.isAudited()) {
                        site.shareAccounts(only, name);
                    }
                }
                return name.orElse(null);
            }
        }
        return requested;
    }

    private Set<String> shareAccounts(FunctionCall call) throws IOException {
        Optional<List<String>> only = accountsArgument(call);
        if (schedulersByAccount().isEmpty()) {
            throw new IllegalArgumentException(
                    "sharing within accounts needs \"fairshare_entity: Account_Name\" in sched_config");
        }
        Optional<String> undeclared = firstUndeclared(only);
        if (undeclared.isPresent()) {
            throw new IllegalArgumentException(Accounts.invalidAccountMessage(undeclared.get()));
        }
        Set<String> shared = sharedAccounts(only);
        call.effects().accept("fairshare entries for the users of " + String.join(", ", shared));
        if (!call.isAudited()) {
            site.shareAccounts(only, Optional.empty());
        }
        return shared;
    }

    private Set<String> sharedAccounts(Optional<List<String>> only) throws IOException {
        Set<String> shared = new TreeSet<>();
        for (SchedulerFairshare fairshare : schedulersByAccount()) {
            Accounts accounts = Accounts.of(fairshare.treeOnDisk());
            shared.addAll(accounts.declared(only));
            shared.addAll(accounts.splitAccounts());
        }
        return shared;
    }

    /** The first name in the list that is no scheduler's account. */
    private Optional<String> firstUndeclared(Optional<List<String>> only) throws IOException {
        if (only.isEmpty()) {
            return Optional.empty();
        }
        Set<String> shared = sharedAccounts(only);
        return only.get().stream().filter(name -> !shared.contains(name)).findFirst();
    }

    private List<SchedulerFairshare> schedulersByAccount() throws IOException {
        List<SchedulerFairshare> found = new ArrayList<>();
        for (SchedulerFairshare fairshare : site.all()) {
            if (fairshare.treeOnDisk().settings().isByAccount()) {
                found.add(fairshare);
            }
        }
        return found;
    }

    private static Optional<List<String>> accountsArgument(FunctionCall call) {
        JsonNode accounts = call.argument("accounts");
        if (!accounts.isArray() && !accounts.isNull() && !accounts.isMissingNode()) {
            throw new IllegalArgumentException("the accounts must be a list, not " + accounts);
        }
        return accounts.isEmpty()
                ? Optional.empty()
                : Optional.of(accounts.valueStream().map(JsonNode::asText).toList());
    }

    /** The scheduler that an argument names, or else the scheduler that serves the event's job. */
    private String scheduler(FunctionCall call) {
        return optionalTextArgument(call, "scheduler", "the scheduler")
                .orElseGet(() -> site.schedulerOf(
                        eventJob(call).flatMap(job -> job.get("queue")).orElse(""), !isServerWaiting(call)));
    }

    private static boolean isServerWaiting(FunctionCall call) {
        return call.event().type().delivery() == EventType.Delivery.ANSWERED;
    }

    /** The event's job as the server stores it. In a request to alter the job, {@code job} holds only the changes. */
    private static Optional<PbsObject> eventJob(FunctionCall call) {
        Map<String, PbsObject> objects = call.event().objects();
        return Optional.ofNullable(objects.getOrDefault("job_o", objects.get("job")));
    }

    private static String textArgument(FunctionCall call, String name, String what) {
        return optionalTextArgument(call, name, what)
                .orElseThrow(() -> new IllegalArgumentException(what + " is missing"));
    }

    private static Optional<String> optionalTextArgument(FunctionCall call, String name, String what) {
        JsonNode argument = call.argument(name);
        if (!argument.isTextual() && !argument.isNull() && !argument.isMissingNode()) {
            throw new IllegalArgumentException(what + " must be text, not " + argument);
        }
        return Optional.ofNullable(argument.textValue());
    }
}
