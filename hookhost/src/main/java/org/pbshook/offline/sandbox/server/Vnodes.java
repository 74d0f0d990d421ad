package org.pbshook.offline.sandbox.server;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.pbshook.files.CommaList;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.site.Directive;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.offline.sandbox.site.SiteEditor;

/** Changes to vnodes, and the modifyvnode event that a change of state raises. */
final class Vnodes {
    private Vnodes() {}

    /** Changes a vnode, and raises modifyvnode if its state has changed. */
    static void change(Server server, String name, Consumer<Attributes> change) {
        Attributes vnode = server.site().vnode(name);
        String state = vnode.text("state");
        change.accept(vnode);
        if (!state.equals(vnode.text("state"))) {
            raiseModifyvnode(server, name, state);
        }
    }

    /** Raises modifyvnode. The old vnode differs from the new in its state alone. */
    static void raiseModifyvnode(Server server, String name, String oldState) {
        Attributes vnode = server.site().vnode(name);
        Attributes old = new Attributes(vnode);
        old.set("state", oldState);
        if (!oldState.equals(vnode.text("state"))) {
            vnode.set("last_state_change_time", server.now());
        }
        Map<String, PbsObject> objects = Map.of(
                "vnode", vnode.snapshot(ObjectKind.VNODE, name), "vnode_o", old.snapshot(ObjectKind.VNODE, name));
        server.raise(Event.of(EventType.MODIFYVNODE, "", "", objects));
    }

    static void setState(Site site, Attributes vnode, String state, boolean on) {
        Directive.Operator operator = on ? Directive.Operator.INCR : Directive.Operator.DECR;
        new SiteEditor(site).edit(ObjectKind.VNODE, vnode, new Directive.Setting("state", operator, state));
    }

    /** The vnodes of one MoM. */
    static List<String> ofHost(Site site, String host) {
        return site.vnodes().entrySet().stream()
                .filter(vnode -> CommaList.split(vnode.getValue().text("Mom")).stream()
                        .anyMatch(mom -> Site.shortName(mom).equalsIgnoreCase(Site.shortName(host))))
                .map(Map.Entry::getKey)
                .toList();
    }
}
