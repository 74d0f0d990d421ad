package org.pbshook.offline.sandbox.site;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.pbshook.model.JarResources;
import org.pbshook.model.StateCodes;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextFiles;
import org.pbshook.offline.sandbox.protocol.TextParts;

/**
 * Builds a site from what {@code qmgr} or {@code pbsnodes} printed, in any number of files and in any order. Every method throws
 * {@link IllegalArgumentException} with the file, the line and the cause.
 */
public final class QmgrOutput {
    private static final String DEFAULT_NAME = "head";

    private record Sourced(String source, Directive directive) {}

    private final List<Sourced> sourcedDirectives = new ArrayList<>();

    public QmgrOutput add(Path file) {
        return add(file.toString(), TextFiles.read(file));
    }

    public QmgrOutput add(String source, String text) {
        List<Directive> directives =
                PbsnodesOutput.isOne(text) ? PbsnodesOutput.parse(source, text) : DirectiveParser.parse(source, text);
        if (directives.isEmpty()) {
            throw new IllegalArgumentException(source
                    + ": no qmgr directives: expected the output of qmgr -c 'print server' or 'print node @default'");
        }
        directives.forEach(directive -> sourcedDirectives.add(new Sourced(source, directive)));
        return this;
    }

    /** Adds directives that are applied before all of qmgr's output, which may override them. */
    public QmgrOutput addFirst(String source, List<Directive> directives) {
        sourcedDirectives.addAll(
                0, directives.stream().map(each -> new Sourced(source, each)).toList());
        return this;
    }

    public QmgrOutput addBuiltIn() {
        return add("built-in site", JarResources.text(QmgrOutput.class, "built-in.qmgr"));
    }

    /** The native hooks that the directives create and leave enabled. */
    public Set<String> enabledHooks() {
        Set<String> enabled = new HashSet<>();
        for (Sourced each : sourcedDirectives) {
            Directive directive = each.directive();
            if (directive.target() == Directive.Target.HOOK) {
                directive.settings().stream()
                        .filter(setting -> "enabled".equals(setting.key()))
                        .findAny()
                        .map(setting -> StateCodes.parseBoolean(setting.value()).orElse(false))
                        .or(() -> Optional.of(true).filter(_ -> directive.verb() == Directive.Verb.CREATE))
                        .ifPresent(on -> directive.names().forEach(on ? enabled::add : enabled::remove));
            }
        }
        return enabled;
    }

    /** Names the server after the hints in qmgr's output, or else {@code head}. */
    public Site toSite() {
        return toSite(guessServerName().orElse(DEFAULT_NAME));
    }

    public Site toSite(String serverName) {
        Site site = new Site(serverName);
        Predicate<Directive> isResource = directive -> directive.target() == Directive.Target.RESOURCE;
        load(site, isResource);
        InferredResources.undefinedIn(
                        sourcedDirectives.stream().map(Sourced::directive).toList(), site.resources())
                .forEach(site::define);
        load(site, isResource.negate().and(directive -> directive.verb() == Directive.Verb.CREATE));
        load(site, isResource.negate().and(directive -> directive.verb() != Directive.Verb.CREATE));
        // A list of nodes alone still has to take jobs.
        if (sourcedDirectives.stream().allMatch(each -> each.directive().target() != Directive.Target.SERVER)) {
            site.server().set("resources_default.ncpus", 1);
            String queue = site.queues().keySet().stream().findFirst().orElse("workq");
            new ImpliedObjects(site).queue(queue);
            site.server().set("default_queue", queue);
        }
        site.server().setIfAbsent("default_chunk.ncpus", 1);
        for (Attributes vnode : site.vnodes().values()) {
            resolveIndirectResources(site, vnode);
            vnode.get("resources_available.ncpus").ifPresent(count -> vnode.setIfAbsent("pcpus", count));
        }
        return site;
    }

    private void load(Site site, Predicate<Directive> wanted) {
        SiteEditor editor = new SiteEditor(site);
        for (Sourced each : sourcedDirectives) {
            Directive directive = each.directive();
            if (!wanted.test(directive)) {
                continue;
            }
            try {
                for (String name : directive.names().isEmpty() ? List.of("") : directive.names()) {
                    editor.load(directive, TextParts.before(name, '@'));
                }
            } catch (Refusal refusal) {
                String values = directive.settings().stream()
                        .map(Directive.Setting::value)
                        .collect(Collectors.joining(", "));
                throw new IllegalArgumentException(
                        "%s:%d: %s: \"%s\"".formatted(each.source(), directive.line(), refusal.getMessage(), values));
            }
        }
    }

    /** Replaces each {@code @node} by that vnode's value, which is what hooks can work with. */
    private static void resolveIndirectResources(Site site, Attributes vnode) {
        vnode.entries("resources_available").forEach((resource, value) -> {
            if (value.startsWith("@")) {
                String key = "resources_available." + resource;
                Optional.ofNullable(site.vnodes().get(value.substring(1)))
                        .flatMap(lender -> lender.get(key))
                        .filter(lent -> !lent.startsWith("@"))
                        .ifPresentOrElse(lent -> vnode.set(key, lent), () -> vnode.unset(key));
            }
        });
    }

    /** What the server calls itself, or else the one host that is every vnode's MoM. */
    private Optional<String> guessServerName() {
        Set<String> own = new HashSet<>();
        Set<String> moms = new HashSet<>();
        boolean momNamed = false;
        for (Sourced each : sourcedDirectives) {
            Directive directive = each.directive();
            if (directive.target() == Directive.Target.SERVER) {
                own.addAll(directive.names());
                directive.settings().stream()
                        .filter(setting -> "server_host".equals(setting.key()))
                        .forEach(setting -> own.add(setting.value()));
            } else if (directive.target() == Directive.Target.NODE && directive.verb() == Directive.Verb.CREATE) {
                Optional<String> mom = SiteEditor.momOf(directive);
                momNamed |= mom.isPresent();
                moms.addAll(mom.map(List::of).orElse(directive.names()));
            }
        }
        Set<String> hosts =
                own.isEmpty() && momNamed && sourcedDirectives.stream().anyMatch(QmgrOutput::createsSecondVnodeOfHost)
                        ? moms
                        : own;
        List<String> names = hosts.stream().map(Site::shortName).distinct().toList();
        return names.size() == 1 ? Optional.of(names.getFirst()) : Optional.empty();
    }

    private static boolean createsSecondVnodeOfHost(Sourced each) {
        return SiteEditor.momOf(each.directive())
                .filter(mom -> !each.directive().names().contains(Site.shortName(mom)))
                .isPresent();
    }
}
