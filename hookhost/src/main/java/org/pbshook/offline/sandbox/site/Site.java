package org.pbshook.offline.sandbox.site;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.pbshook.chunks.ServerDefaults;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.TextParts;

/** A server's configuration: its own attributes, resources, queues and vnodes. A sandbox changes the one it is given. */
public final class Site {
    public static final String VERSION = "23.06.06";
    public static final String MOM_PORT = "15002";

    private static final List<ResourceDef> CONSUMED_ON_VNODES = ResourceTable.BUILT_IN.definitions().stream()
            .filter(Site::isConsumedOnVnodes)
            .toList();

    private final String name;
    private final Attributes server = new Attributes();
    private final Map<String, Attributes> queues = new LinkedHashMap<>();
    private final Map<String, Attributes> vnodes = new LinkedHashMap<>();
    private final Map<String, ResourceDef> custom = new LinkedHashMap<>();
    private ResourceTable resources = ResourceTable.BUILT_IN;

    Site(String name) {
        this.name = name;
        server.set("server_host", name);
        server.set("pbs_version", VERSION);
    }

    /** The 16-node site that ships with pbshook. */
    public static Site builtIn() {
        return new QmgrOutput().addBuiltIn().toSite();
    }

    public Site copy() {
        Site copy = new Site(name);
        copy.server.replaceWith(server);
        queues.forEach((queue, attributes) -> copy.queues.put(queue, new Attributes(attributes)));
        vnodes.forEach((vnode, attributes) -> copy.vnodes.put(vnode, new Attributes(attributes)));
        copy.custom.putAll(custom);
        copy.resources = resources;
        return copy;
    }

    public String name() {
        return name;
    }

    public Attributes server() {
        return server;
    }

    public Map<String, Attributes> queues() {
        return queues;
    }

    public Map<String, Attributes> vnodes() {
        return vnodes;
    }

    public ResourceTable resources() {
        return resources;
    }

    /** Finds {@code name} or {@code name@server}. */
    public Optional<Attributes> queue(String destination) {
        return Optional.ofNullable(queues.get(TextParts.before(destination, '@')));
    }

    /** Whether the name, with or without domain and port, is this server's. */
    public boolean isServerName(String serverName) {
        return shortName(serverName).equalsIgnoreCase(shortName(name));
    }

    public ServerDefaults defaultsIn(Attributes queue) {
        return new ServerDefaults(queue::entries, server::entries);
    }

    /** The job-wide defaults in a queue; the server's alone if there is no such queue. */
    public Map<String, String> jobWideDefaults(String queue) {
        return defaultsIn(queue(queue).orElseGet(Attributes::new)).jobWide();
    }

    /** Refuses the request if there is no such vnode. */
    public Attributes vnode(String vnode) {
        return Optional.ofNullable(vnodes.get(vnode)).orElseThrow(PbsError.UNKNOWN_NODE::refusal);
    }

    public static String shortName(String host) {
        return TextParts.before(TextParts.before(host, ':'), '.');
    }

    public static boolean isRouting(Attributes queue) {
        return "Route".equals(queue.text("queue_type"));
    }

    /** What a resource's values are; text for a resource that is not defined. */
    public ValueType typeOf(String resource) {
        return resources.findIgnoringCase(resource).map(ResourceDef::valueType).orElse(ValueType.PBS_STR);
    }

    /** False for a resource that is not defined, or is spelt otherwise than it was defined. */
    public boolean resourceIs(String resource, Predicate<ResourceDef> property) {
        return resources.find(resource).filter(property).isPresent();
    }

    /** The server, the queues and the vnodes. */
    public Stream<Attributes> allObjects() {
        return Stream.of(List.of(server), queues.values(), vnodes.values()).flatMap(Collection::stream);
    }

    Optional<ResourceDef> customResource(String resource) {
        return Optional.ofNullable(custom.get(resource));
    }

    void define(ResourceDef definition) {
        custom.put(definition.name(), definition);
        resources = ResourceTable.BUILT_IN.with(custom.values());
    }

    void undefine(String resource) {
        custom.remove(resource);
        resources = ResourceTable.BUILT_IN.with(custom.values());
    }

    /** A new vnode with what the server and a healthy MoM would fill in. */
    static Attributes newVnode(String vnode, String mom) {
        Attributes attributes = new Attributes();
        attributes.set("Mom", mom);
        attributes.set("Port", MOM_PORT);
        attributes.set("pbs_version", VERSION);
        attributes.set("ntype", "PBS");
        attributes.set("state", "free");
        attributes.set("sharing", "default_shared");
        attributes.set("resv_enable", "True");
        attributes.set("resources_available.host", shortName(TextParts.before(mom, ',')));
        attributes.set("resources_available.vnode", vnode);
        for (ResourceDef resource : CONSUMED_ON_VNODES) {
            attributes.set(
                    "resources_assigned." + resource.name(), resource.valueType() == ValueType.SIZE ? "0kb" : "0");
        }
        return attributes;
    }

    /** Whether running jobs use the resource up on their vnodes. */
    public static boolean isConsumedOnVnodes(ResourceDef resource) {
        return resource.flags().contains("n") || resource.flags().contains("f");
    }

    /** Whether the server adds the resource up over a job's chunks. */
    public static boolean isSummed(ResourceDef resource) {
        return StoredValues.isQuantity(resource.valueType())
                && (isConsumedOnVnodes(resource) || resource.flags().contains("q"));
    }
}
