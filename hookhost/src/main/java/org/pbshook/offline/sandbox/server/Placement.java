package org.pbshook.offline.sandbox.server;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Select;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.site.Site;

/** Puts a job's chunks on vnodes and keeps count of what they use. It is no scheduler: the first vnode that fits wins. */
final class Placement {
    private static final int MAX_CHUNKS = 100_000;
    private static final String AVAILABLE = "resources_available.";
    private static final String ASSIGNED = "resources_assigned.";

    /** One part of an {@code exec_vnode}. */
    private record Share(String vnode, Select.Chunk chunk) {
        @Override
        public String toString() {
            return chunk.resources().isEmpty() ? vnode : vnode + ":" + chunk;
        }
    }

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
            return fill(job, candidates, place.contains("scatter"));
        }
        return candidates.stream()
                .collect(Collectors.groupingBy(this::hostOf, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(host -> fill(job, host, false).stream())
                .findFirst();
    }

    private Optional<String> fill(Job job, List<String> candidates, boolean scatter) {
        Map<String, Attributes> planned = new HashMap<>();
        List<String> parts = new ArrayList<>();
        for (Select.Chunk chunk : chunksOf(job)) {
            Select.Chunk consumed = consumed(chunk);
            long placed = 0;
            for (String name : candidates) {
                while (placed < chunk.times()
                        && !(scatter && planned.containsKey(name))
                        && fits(chunk, planned.getOrDefault(name, site.vnodes().get(name)))) {
                    assign(
                            planned.computeIfAbsent(
                                    name, _ -> new Attributes(site.vnodes().get(name))),
                            totals(consumed),
                            1);
                    parts.add("(" + new Share(name, consumed) + ")");
                    placed++;
                }
            }
            if (placed < chunk.times()) {
                return Optional.empty();
            }
        }
        return Optional.of(String.join("+", parts));
    }

    private static List<Select.Chunk> chunksOf(Job job) {
        if (Long.parseLong(job.resource("nodect").orElseThrow()) > MAX_CHUNKS) {
            throw new Refusal("the sandbox places at most " + MAX_CHUNKS + " chunks of a job");
        }
        return Defaults.select(job.text(AttributeNames.SCHEDSELECT)).chunks();
    }

    private Select.Chunk consumed(Select.Chunk chunk) {
        return new Select.Chunk(
                "",
                chunk.resources().stream()
                        .filter(asked -> site.resources()
                                .find(asked.getKey())
                                .filter(Site::isConsumedOnVnodes)
                                .isPresent())
                        .toList());
    }

    private boolean fits(Select.Chunk chunk, Attributes vnode) {
        return chunk.resources().stream().allMatch(asked -> {
            String name = asked.getKey();
            String wanted = Defaults.unquoted(asked.getValue());
            String offered = vnode.text(AVAILABLE + name);
            ValueType type = site.typeOf(name);
            if (type == ValueType.PBS_BOOL) {
                return StoredValues.word(vnode.isTrue(AVAILABLE + name)).equals(wanted);
            }
            if (!StoredValues.isQuantity(type)) {
                return StoredValues.items(offered).contains(wanted)
                        || ("host".equals(name) && Site.shortName(wanted).equalsIgnoreCase(offered));
            }
            if (site.resources().find(name).filter(Site::isConsumedOnVnodes).isEmpty()) {
                return offered.isEmpty()
                        || !StoredValues.fits(type, wanted)
                        || StoredValues.compare(type, wanted, offered) <= 0;
            }
            String needed = StoredValues.add(type, vnode.get(ASSIGNED + name).orElse("0"), wanted, 1);
            return StoredValues.compare(type, needed, offered.isEmpty() ? "0" : offered) <= 0;
        });
    }

    /** Checks the vnodes that qrun was given. A vnode without resources stands for the job's next chunk. */
    String complete(Job job, String named) {
        List<Share> shares = shares(named);
        if (shares.stream().anyMatch(share -> !site.vnodes().containsKey(share.vnode()))) {
            throw PbsError.UNKNOWN_NODE.at(named);
        }
        shares.forEach(share -> totals(share.chunk()));
        if (shares.stream().anyMatch(share -> !share.chunk().resources().isEmpty())) {
            return named;
        }
        Iterator<Share> vnodes = shares.iterator();
        List<String> parts = new ArrayList<>();
        for (Select.Chunk chunk : chunksOf(job)) {
            for (long i = 0; i < chunk.times(); i++) {
                vnodes = vnodes.hasNext() ? vnodes : shares.iterator();
                parts.add(new Share(vnodes.next().vnode(), consumed(chunk)).toString());
            }
        }
        return String.join("+", parts);
    }

    /** Gives the job its {@code exec_vnode}, and sets its {@code exec_host}. */
    void occupy(Job job) {
        List<String> hosts = new ArrayList<>();
        List<String> moms = new ArrayList<>();
        for (Share share : shares(job.text(AttributeNames.EXEC_VNODE))) {
            Vnodes.change(server, share.vnode(), vnode -> {
                List<String> slots = new ArrayList<>(StoredValues.items(vnode.text("jobs")));
                long cpus = Long.parseLong(totals(share.chunk()).getOrDefault("ncpus", "0"));
                String position = "/"
                        + slots.stream()
                                .map(slot -> AttributeNames.before(slot, '/'))
                                .distinct()
                                .count() + (cpus == 1 ? "" : "*" + cpus);
                hosts.add(hostOf(share.vnode()) + position);
                moms.add(AttributeNames.before(vnode.text("Mom"), ',') + ":" + vnode.text("Port") + position);
                Set<String> taken = slots.stream()
                        .map(slot -> AttributeNames.after(slot, '/'))
                        .collect(Collectors.toSet());
                LongStream.iterate(0, cpu -> cpu + 1)
                        .filter(cpu -> !taken.contains(Long.toString(cpu)))
                        .limit(Math.clamp(
                                cpus,
                                1,
                                Math.max(1, vnode.number(AVAILABLE + "ncpus").orElse(1L))))
                        .forEach(cpu -> slots.add(job.id() + "/" + cpu));
                vnode.set("jobs", String.join(", ", slots));
                account(job, share, vnode, 1);
            });
        }
        job.set("exec_host", String.join("+", hosts));
        job.set("exec_host2", String.join("+", moms));
        accountJobWide(job, 1);
    }

    void vacate(Job job) {
        for (Share share : shares(job.text(AttributeNames.EXEC_VNODE))) {
            Vnodes.change(server, share.vnode(), vnode -> {
                List<String> others = StoredValues.items(vnode.text("jobs")).stream()
                        .filter(slot -> !slot.startsWith(job.id() + "/"))
                        .toList();
                vnode.set("jobs", String.join(", ", others));
                if (others.isEmpty()) {
                    vnode.unset("jobs");
                }
                vnode.set("last_used_time", server.now());
                account(job, share, vnode, -1);
            });
        }
        accountJobWide(job, -1);
    }

    private void account(Job job, Share share, Attributes vnode, int sign) {
        assign(vnode, totals(share.chunk()), sign);
        boolean exclusive = sign > 0 && isExclusive(job);
        long cpus = vnode.number(ASSIGNED + "ncpus").orElse(0L);
        Vnodes.setState(site, vnode, "job-exclusive", exclusive);
        Vnodes.setState(
                site,
                vnode,
                "job-busy",
                !exclusive
                        && cpus > 0
                        && cpus >= vnode.number(AVAILABLE + "ncpus").orElse(0L));
    }

    private void accountJobWide(Job job, int sign) {
        Map<String, String> counted = job.resources();
        counted.keySet()
                .removeIf(name -> site.resources()
                        .find(name)
                        .filter(Site::isSummed)
                        .filter(known -> known.flags().contains("q"))
                        .isEmpty());
        assign(server.queueOf(job), counted, sign);
        assign(server.settings(), counted, sign);
    }

    private void assign(Attributes object, Map<String, String> amounts, int sign) {
        amounts.forEach((name, amount) -> object.set(
                ASSIGNED + name,
                StoredValues.add(site.typeOf(name), object.get(ASSIGNED + name).orElse("0"), amount, sign)));
    }

    private Map<String, String> totals(Select.Chunk chunk) {
        return Defaults.totals(site, List.of(chunk), known -> Site.isSummed(known) && Site.isConsumedOnVnodes(known));
    }

    private static boolean isExclusive(Job job) {
        return job.resource("place").orElse("").contains("excl");
    }

    private String hostOf(String vnode) {
        return site.vnodes().get(vnode).text(AVAILABLE + "host");
    }

    private static List<Share> shares(String execVnode) {
        return Arrays.stream(execVnode.replaceAll("[()]", "").split("\\+", -1))
                .map(part -> new Share(
                        AttributeNames.before(part, ':'),
                        part.contains(":")
                                ? Defaults.select(AttributeNames.after(part, ':'))
                                        .chunks()
                                        .getFirst()
                                : new Select.Chunk("", List.of())))
                .toList();
    }
}
