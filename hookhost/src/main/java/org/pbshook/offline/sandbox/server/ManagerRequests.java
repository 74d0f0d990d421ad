package org.pbshook.offline.sandbox.server;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.Constants;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ManagementRequest;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.Directive;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.offline.sandbox.site.SiteEditor;

/** Changes to the site while the server runs: qmgr, pbsnodes and periodic hooks. */
public final class ManagerRequests {
    /** Of a periodic hook's changes to vnodes, the server takes only these. */
    private static final Set<String> SETTABLE_BY_HOOKS =
            Set.of("state", AttributeNames.COMMENT, "Priority", "sharing", "resv_enable", "resources_available");

    private final Server server;
    private final Site site;
    private final SiteEditor editor;

    public ManagerRequests(Server server) {
        this.server = server;
        this.site = server.site();
        this.editor = new SiteEditor(site);
    }

    /** The objects that a directive names; {@code @default} stands for all of their kind. */
    public List<String> namesIn(Directive directive) {
        if (directive.names().isEmpty() || directive.target() == Directive.Target.SERVER) {
            return List.of("");
        }
        Set<String> all = (directive.target() == Directive.Target.QUEUE ? site.queues() : site.vnodes()).keySet();
        return directive.names().stream()
                .flatMap(name -> name.startsWith("@") ? all.stream() : Stream.of(TextParts.before(name, '@')))
                .toList();
    }

    /** Carries out a directive on one object. */
    public void execute(Caller caller, Directive directive, String name) {
        SiteEditor.kindOf(directive.target())
                .ifPresent(kind ->
                        directive.settings().forEach(setting -> SiteEditor.requireAttribute(kind, setting.key())));
        runWithManagementEvent(caller, directive, directive.target().code(), name, () -> {
            boolean edits = directive.verb() == Directive.Verb.SET || directive.verb() == Directive.Verb.UNSET;
            server.requirePrivilege(caller, edits ? Server.Privilege.OPERATOR : Server.Privilege.MANAGER);
            if (directive.verb() == Directive.Verb.DELETE && isBusy(directive.target(), name)) {
                throw PbsError.BUSY.refusal();
            }
            if (edits
                    && directive.target() == Directive.Target.NODE
                    && site.vnodes().containsKey(name)) {
                editVnode(directive, name);
            } else {
                editor.apply(directive, name);
            }
        });
    }

    /** pbsnodes: makes the same settings on every vnode of a host. */
    public void setHost(Caller caller, String host, List<Directive.Setting> settings) {
        Directive directive = new Directive(Directive.Verb.SET, Directive.Target.NODE, List.of(host), settings, 1);
        runWithManagementEvent(caller, directive, Constants.get("MGR_OBJ_HOST"), host, () -> {
            server.requirePrivilege(caller, Server.Privilege.OPERATOR);
            List<String> vnodes = Vnodes.ofHost(site, host);
            if (vnodes.isEmpty()) {
                throw PbsError.UNKNOWN_NODE.refusal();
            }
            vnodes.forEach(name -> editVnode(directive, name));
        });
    }

    /** Setting the state raises modifyvnode, even if it was that already. */
    private void editVnode(Directive directive, String name) {
        String state = site.vnode(name).text("state");
        editor.apply(directive, name);
        if (directive.settings().stream().anyMatch(setting -> "state".equalsIgnoreCase(setting.key()))) {
            Vnodes.raiseModifyvnode(server, name, state);
        }
    }

    public void applyPeriodicChanges(Decision decision) {
        applyVnodeChanges(server, decision);
        for (Change change : decision.changes()) {
            switch (change.kind()) {
                case SERVER -> store(server.settings(), change);
                case QUEUE -> site.queue(change.object()).ifPresent(queue -> store(queue, change));
                case JOB -> server.jobs().find(change.object()).ifPresent(job -> alter(job, change));
                default -> {}
            }
        }
    }

    private static void store(Attributes attributes, Change change) {
        attributes.setOrUnset(change.key(), Objects.toString(change.after(), ""));
    }

    private void alter(Job job, Change change) {
        try {
            new Alteration(server).alterWithoutHooks(job, change);
        } catch (Refusal _) {
            // The other changes are still applied.
        }
    }

    /** Applies hooks' changes to vnodes. Like the server, it skips a value that it cannot take. */
    static void applyVnodeChanges(Server server, Decision decision) {
        SiteEditor editor = new SiteEditor(server.site());
        for (Change change : decision.changes()) {
            if (change.kind() == ObjectKind.VNODE
                    && SETTABLE_BY_HOOKS.contains(change.attribute())
                    && server.site().vnodes().containsKey(change.object())) {
                ValueType type = SiteEditor.requireAttribute(ObjectKind.VNODE, change.key())
                        .type();
                String value = StateCodes.toWord(type, Objects.toString(change.after(), ""));
                Directive.Setting setting = new Directive.Setting(change.key(), Directive.Operator.SET, value);
                try {
                    Vnodes.change(server, change.object(), vnode -> editor.edit(ObjectKind.VNODE, vnode, setting));
                } catch (Refusal _) {
                    // The other changes are still applied.
                }
            }
        }
    }

    private boolean isBusy(Directive.Target target, String name) {
        return switch (target) {
            case QUEUE ->
                server.jobs().countUnfinished(name) > 0
                        || name.equals(server.settings().text("default_queue"));
            case NODE -> site.vnodes().containsKey(name) && site.vnode(name).has("jobs");
            case RESOURCE ->
                server.jobs().stream().anyMatch(job -> job.resource(name).isPresent()) || isSetSomewhere(name);
            default -> false;
        };
    }

    private boolean isSetSomewhere(String resource) {
        return site.allObjects()
                .flatMap(object -> object.toMap().keySet().stream())
                .anyMatch(key -> AttributeNames.entry(key).equalsIgnoreCase(resource));
    }

    /** Runs the action, then raises the management event, whether or not the action succeeded. */
    private void runWithManagementEvent(
            Caller caller, Directive directive, int objectType, String name, Runnable action) {
        Optional<Refusal> failure = Optional.empty();
        try {
            action.run();
        } catch (Refusal refusal) {
            failure = Optional.of(refusal);
        }
        List<ManagementRequest.Attribute> attributes =
                directive.settings().stream().map(ManagerRequests::describe).toList();
        ManagementRequest management = new ManagementRequest(
                Constants.get("MGR_CMD_" + directive.verb()),
                objectType,
                name,
                server.now(),
                failure.flatMap(Refusal::error).map(PbsError::code).orElse(0),
                0,
                Constants.get(failure.isPresent() ? "BRP_CHOICE_Text" : "BRP_CHOICE_NULL"),
                failure.map(Refusal::getMessage).orElse(null),
                // qmgr sends them in reverse.
                objectType == directive.target().code() ? attributes.reversed() : attributes);
        server.raise(new Event(EventType.MANAGEMENT, caller.user(), caller.host(), Map.of(), management, ""));
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    private static ManagementRequest.Attribute describe(Directive.Setting setting) {
        String resource = AttributeNames.entry(setting.key());
        return new ManagementRequest.Attribute(
                AttributeNames.attribute(setting.key()),
                resource.isEmpty() ? null : resource,
                setting.value(),
                Constants.get("BATCH_OP_" + setting.operator()),
                0,
                List.of());
    }
}
