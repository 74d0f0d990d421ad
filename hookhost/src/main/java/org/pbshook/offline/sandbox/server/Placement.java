package org.pbshook.offline.sandbox.server;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.pbshook.chunks.ServerDefaults;
import org.pbshook.files.CommaList;
import org.pbshook.model.ExecVnode;
import org.pbshook.model.ExecVnode.Part;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Select;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.Site;

/** Puts a job's chunks on vnodes and keeps count of what they use. It is no scheduler: the first vnode that fits wins. */
final class Placement {
    private static final int MAX_CHUNKS = 100_000;
    private static final String AVAILABLE = "resources_available.";
    private static final String ASSIGNED = "resources_assigned.";

    private final Server server;
    private final Site site;

    Placement(Server server) {
        this.server = server;
        this.site = server.site();
    }

    static boolean hasOwnVnodes(Site site, String queue) {
        return site.vnodes().entrySet().stream()
                .anyMatch(vnode -> queue.equals(vnode.getValue()
                        .snapshot(ObjectKind.VNODE, vnode.getKey())
                        .attributes()
                        .get("queue")));
    }

    /** An {@code exec_vnode} for the job; empty if it does not fit now. */
    Optional<String> find(Job job) {
        String place = job.resource("place").orElse("");
        String ownQueue = hasOwnVnodes(site, job.queue()) ? job.queue() : "";
        List<String> candidates = site.vnodes().entrySet().stream()
                .filter(vnode -> "free".equals(vnode.getValue().text("state"))
                        && ownQueue.equals(vnode.getValue().text("queue")))
                .filter(vnode -> !(isExclusive(job) && vnode.getValue().has("jobs")))
                .map(Map.Entry::getKey)
                .toList();
        if (!place.contains("pack")) {
            return firstFit(job, candidates, place.contains("scatter"));
        }
        return candidates.stream()
                .collect(Collectors.groupingBy(this::hostOf, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(host -> firstFit(job, host, false).stream())
                .findFirst();
    }

    private Optional<String> firstFit(Job job, List<String> candidates, boolean scatter) {
        Map<String, Attributes> planned = new HashMap<>();
        List<List<Part>> placedChunks = new ArrayList<>();
        for (Select.Chunk chunk : chunksOf(job)) {
            Map<String, String> consumed = consumed(chunk);
            long placed = 0;
            for (String name : candidates) {
                while (placed < chunk.quantity()
                        && !(scatter && planned.containsKey(name))
                        && fits(chunk, planned.getOrDefault(name, site.vnode(name)))) {
                    addAssigned(
                            planned.computeIfAbsent(name, _ -> new Attributes(site.vnode(name))), totals(consumed), 1);
                    placedChunks.add(List.of(new Part(name, consumed)));
                    placed++;
                }
            }
            if (placed < chunk.quantity()) {
                return Optional.empty();
            }
        }
        return Optional.of(new ExecVnode(placedChunks).toString());
    }

    private static List<Select.Chunk> chunksOf(Job job) {
        if (Long.parseLong(job.resource("nodect").orElseThrow()) > MAX_CHUNKS) {
            throw new Refusal("the sandbox places at most " + MAX_CHUNKS + " chunks of a job");
        }
        return Defaults.parseSelect(job.text(AttributeNames.SCHEDSELECT)).chunks();
    }

    /** The chunk's resources that a running job uses up on its vnode. */
    private Map<String, String> consumed(Select.Chunk chunk) {
        Map<String, String> consumed = new LinkedHashMap<>();
        chunk.resources().forEach(asked -> consumed.put(asked.getKey(), asked.getValue()));
        consumed.keySet().removeIf(name -> !site.resourceIs(name, Site::isConsumedOnVnodes));
        return consumed;
    }

    private boolean fits(Select.Chunk chunk, Attributes vnode) {
        return chunk.resources().stream().allMatch(asked -> {
            String name = asked.getKey();
            String wanted = ServerDefaults.unquoted(asked.getValue());
            String offered = vnode.text(AVAILABLE + name);
            ValueType type = site.typeOf(name);
            if (type == ValueType.PBS_BOOL) {
                return StoredValues.booleanText(vnode.isTrue(AVAILABLE + name)).equals(wanted);
            }
            if (!StoredValues.isQuantity(type)) {
                return CommaList.split(offered).contains(wanted)
                        || ("host".equals(name) && Site.shortName(wanted).equalsIgnoreCase(offered));
            }
            if (!site.resourceIs(name, Site::isConsumedOnVnodes)) {
                return offered.isEmpty()
                        || !StoredValues.isValid(type, wanted)
                        || StoredValues.compare(type, wanted, offered) <= 0;
            }
            String needed = StoredValues.add(type, vnode.get(ASSIGNED + name).orElse("0"), wanted, 1);
            return StoredValues.compare(type, needed, offered.isEmpty() ? "0" : offered) <= 0;
        });
    }

    /** Checks the vnodes that qrun was given. A vnode without resources stands for the job's next chunk. */
    String completeExecVnode(Job job, String named) {
        List<Part> parts = ExecVnode.parse(named).parts();
        parts.stream()
                .filter(part -> !part.resources().isEmpty())
                .forEach(part -> Defaults.parseSelect(asChunk(part.resources()).toString()));
        if (parts.isEmpty()
                || named.endsWith("+")
                || parts.stream().anyMatch(part -> !site.vnodes().containsKey(part.vnode()))) {
            throw PbsError.UNKNOWN_NODE.forAttribute(named);
        }
        parts.forEach(part -> totals(part.resources()));
        if (parts.stream().anyMatch(part -> !part.resources().isEmpty())) {
            return named;
        }
        Iterator<Part> vnodes = parts.iterator();
        List<String> filled = new ArrayList<>();
        for (Select.Chunk chunk : chunksOf(job)) {
            for (long i = 0; i < chunk.quantity(); i++) {
                vnodes = vnodes.hasNext() ? vnodes : parts.iterator();
                filled.add(new Part(vnodes.next().vnode(), consumed(chunk)).toString());
            }
        }
        return String.join("+", filled);
    }

    /** Assigns the vnodes of the job's {@code exec_vnode} to it, and sets its {@code exec_host}. */
    void assignVnodes(Job job) {
        List<String> hosts = new ArrayList<>();
        List<String> moms = new ArrayList<>();
        for (Part part : ExecVnode.parse(job.text(AttributeNames.EXEC_VNODE)).parts()) {
            Vnodes.change(server, part.vnode(), vnode -> {
                List<String> slots = new ArrayList<>(CommaList.split(vnode.text("jobs")));
                long cpus = Long.parseLong(totals(part.resources()).getOrDefault("ncpus", "0"));
                String position = "/"
                        + slots.stream()
                                .map(slot -> TextParts.before(slot, '/'))
                                .distinct()
                                .count() + (cpus == 1 ? "" : "*" + cpus);
                hosts.add(hostOf(part.vnode()) + position);
                moms.add(TextParts.before(vnode.text("Mom"), ',') + ":" + vnode.text("Port") + position);
                Set<String> taken =
                        slots.stream().map(slot -> TextParts.after(slot, '/')).collect(Collectors.toSet());
                long available = Math.max(1, vnode.number(AVAILABLE + "ncpus").orElse(1L));
                LongStream.iterate(0, cpu -> cpu + 1)
                        .filter(cpu -> !taken.contains(Long.toString(cpu)))
                        .limit(Math.clamp(cpus, 1, available))
                        .forEach(cpu -> slots.add(job.id() + "/" + cpu));
                vnode.set("jobs", String.join(", ", slots));
                updateVnodeUse(job, part, vnode, 1);
            });
        }
        job.set("exec_host", String.join("+", hosts));
        job.set("exec_host2", String.join("+", moms));
        updateQueueAndServerUse(job, 1);
    }

    void releaseVnodes(Job job) {
        for (Part part : ExecVnode.parse(job.text(AttributeNames.EXEC_VNODE)).parts()) {
            Vnodes.change(server, part.vnode(), vnode -> {
                List<String> others = CommaList.split(vnode.text("jobs")).stream()
                        .filter(slot -> !slot.startsWith(job.id() + "/"))
                        .toList();
                vnode.setOrUnset("jobs", String.join(", ", others));
                vnode.set("last_used_time", server.now());
                updateVnodeUse(job, part, vnode, -1);
            });
        }
        updateQueueAndServerUse(job, -1);
    }

    private void updateVnodeUse(Job job, Part part, Attributes vnode, int sign) {
        addAssigned(vnode, totals(part.resources()), sign);
        boolean exclusive = sign > 0 && isExclusive(job);
        long cpus = vnode.number(ASSIGNED + "ncpus").orElse(0L);
        boolean busy = !exclusive
                && cpus > 0
                && cpus >= vnode.number(AVAILABLE + "ncpus").orElse(0L);
        Vnodes.setState(site, vnode, "job-exclusive", exclusive);
        Vnodes.setState(site, vnode, "job-busy", busy);
    }

    private void updateQueueAndServerUse(Job job, int sign) {
        Map<String, String> counted = job.resources();
        counted.keySet()
                .removeIf(name -> !site.resourceIs(
                        name, known -> Site.isSummed(known) && known.flags().contains("q")));
        addAssigned(server.queueOf(job), counted, sign);
        addAssigned(server.settings(), counted, sign);
    }

    private void addAssigned(Attributes object, Map<String, String> amounts, int sign) {
        amounts.forEach((name, amount) -> object.set(
                ASSIGNED + name,
                StoredValues.add(site.typeOf(name), object.get(ASSIGNED + name).orElse("0"), amount, sign)));
    }

    private Map<String, String> totals(Map<String, String> resources) {
        return Defaults.totals(
                site, List.of(asChunk(resources)), known -> Site.isSummed(known) && Site.isConsumedOnVnodes(known));
    }

    private static boolean isExclusive(Job job) {
        return job.resource("place").orElse("").contains("excl");
    }

    private String hostOf(String vnode) {
        return site.vnode(vnode).text(AVAILABLE + "host");
    }

    private static Select.Chunk asChunk(Map<String, String> resources) {
        return new Select.Chunk("", List.copyOf(resources.entrySet()));
    }
}
