package org.pbshook.offline.sandbox;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.pbshook.model.AttributeFormats;
import org.pbshook.model.ErrorText;
import org.pbshook.model.Event;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.client.Assignments;
import org.pbshook.offline.sandbox.client.ClientEnvironment;
import org.pbshook.offline.sandbox.client.Options;
import org.pbshook.offline.sandbox.client.Qalter;
import org.pbshook.offline.sandbox.client.Qsub;
import org.pbshook.offline.sandbox.client.ResvCommands;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.server.Alteration;
import org.pbshook.offline.sandbox.server.Execution;
import org.pbshook.offline.sandbox.server.Holds;
import org.pbshook.offline.sandbox.server.ManagerRequests;
import org.pbshook.offline.sandbox.server.Reservations;
import org.pbshook.offline.sandbox.server.Server;
import org.pbshook.offline.sandbox.server.Submission;
import org.pbshook.offline.sandbox.site.Directive;
import org.pbshook.offline.sandbox.site.DirectiveParser;

/** One run of a command: reads its arguments, makes its requests, and words a refusal as the real command does. */
final class CommandRun {
    static final Set<String> ADMINISTRATIVE =
            Set.of("qrun", "qrerun", "qmgr", "pbsnodes", "confirm", "begin", "end", "periodic");

    private static final Map<String, Consumer<CommandRun>> BY_NAME = new LinkedHashMap<>();

    static {
        BY_NAME.put("qsub", CommandRun::qsub);
        BY_NAME.put("qalter", CommandRun::qalter);
        BY_NAME.put("qmove", CommandRun::qmove);
        BY_NAME.put("qhold", CommandRun::changeHolds);
        BY_NAME.put("qrls", CommandRun::changeHolds);
        BY_NAME.put("qrun", CommandRun::qrun);
        BY_NAME.put("qrerun", CommandRun::qrerun);
        BY_NAME.put("qdel", CommandRun::qdel);
        BY_NAME.put("end", CommandRun::end);
        BY_NAME.put("pbs_rsub", CommandRun::rsub);
        BY_NAME.put("pbs_ralter", CommandRun::ralter);
        BY_NAME.put("confirm", run -> run.forEachResv(run.reservations()::confirm));
        BY_NAME.put("begin", run -> run.forEachResv(run.reservations()::begin));
        BY_NAME.put("pbs_rdel", run -> run.forEachResv(run.reservations()::end));
        BY_NAME.put("qmgr", CommandRun::qmgr);
        BY_NAME.put("pbsnodes", CommandRun::pbsnodes);
        BY_NAME.put("periodic", CommandRun::periodic);
    }

    private final Server server;
    private final ClientEnvironment client;
    private final Caller caller;
    private final String name;
    private final List<String> arguments;
    private String subject = "";

    CommandRun(Server server, ClientEnvironment client, List<String> words) {
        this.server = server;
        this.client = client;
        this.caller = client.caller();
        this.name = words.getFirst();
        this.arguments = words.subList(1, words.size());
    }

    static Set<String> names() {
        return Collections.unmodifiableSet(BY_NAME.keySet());
    }

    static void check(List<String> words) {
        String name = words.isEmpty() ? "" : words.getFirst();
        if (!BY_NAME.containsKey(name)) {
            throw new IllegalArgumentException(
                    "unknown command \"%s\": expected one of %s".formatted(name, String.join(", ", names())));
        }
    }

    void run() {
        Objects.requireNonNull(BY_NAME.get(name), "not checked").accept(this);
    }

    /** The job or reservation that the command dealt with last; empty if none. */
    String subject() {
        return subject;
    }

    private void qsub() {
        String defaults = server.site().server().text("default_qsub_arguments");
        subject = new Submission(server).submit(caller, Qsub.request(arguments, defaults, client));
    }

    private void qalter() {
        Qalter qalter = Qalter.parse(arguments, client);
        forEachJob(qalter.jobs(), id -> new Alteration(server).alter(caller, id, qalter.verified(client)));
    }

    private void qmove() {
        List<String> operands = Options.parse("", arguments).operands(2, "qmove destination job_identifier...");
        forEachJob(
                operands.subList(1, operands.size()),
                id -> new Alteration(server).move(caller, id, operands.getFirst()));
    }

    private void changeHolds() {
        Options options = Options.parse("h:", arguments);
        String types = options.value('h').orElse("u");
        if (!AttributeFormats.accepts(ValueType.HOLD_TYPES, types, ResourceTable.BUILT_IN)) {
            throw Options.illegal('h');
        }
        Holds holds = new Holds(server);
        forEachJob(
                options.operands(1, name + " [-h hold_list] job_identifier..."),
                "qhold".equals(name) ? id -> holds.hold(caller, id, types) : id -> holds.release(caller, id, types));
    }

    private void qrun() {
        Options options = Options.parse("aH:", arguments);
        List<String> jobs = options.operands(1, "qrun [-H vnodes] job_identifier...");
        forEachJob(jobs, id -> new Execution(server).run(caller, id, options.value('H')));
    }

    private void qrerun() {
        List<String> jobs = Options.parse("W:", arguments).operands(1, "qrerun job_identifier...");
        forEachJob(jobs, id -> new Execution(server).rerun(caller, id));
    }

    private void qdel() {
        Options options = Options.parse("W:x", arguments);
        boolean force = options.value('W').filter("force"::equals).isPresent();
        List<String> jobs = options.operands(1, "qdel [-W force] [-x] job_identifier...");
        forEachJob(jobs, id -> new Execution(server).delete(caller, id, force, options.has('x')));
    }

    private void end() {
        Refusal usage = Options.usage("end JOB [--exit STATUS] [--used RESOURCE=VALUE,...], or end RESV");
        if (arguments.size() == 1 && ClientEnvironment.isResvId(arguments.getFirst())) {
            forEachResv(reservations()::end);
            return;
        }
        List<String> jobs = new ArrayList<>();
        Map<String, String> used = new LinkedHashMap<>();
        String exit = "0";
        for (Iterator<String> words = arguments.iterator(); words.hasNext(); ) {
            String word = words.next();
            if (!word.startsWith("-")) {
                jobs.add(word);
                continue;
            }
            String value = word.contains("=") || !words.hasNext() ? TextParts.after(word, '=') : words.next();
            switch (TextParts.before(word, '=')) {
                case "--exit" -> exit = value;
                case "--used" -> Assignments.resources(value).forEach(each -> used.put(each.getKey(), each.getValue()));
                default -> throw usage;
            }
        }
        if (jobs.isEmpty() || !exit.matches("-?[0-9]{1,9}")) {
            throw usage;
        }
        int status = Integer.parseInt(exit);
        forEachJob(jobs, id -> new Execution(server).end(caller, id, status, used));
    }

    private void rsub() {
        subject = reservations().submit(caller, ResvCommands.submission(arguments, client));
    }

    private void ralter() {
        Options options = ResvCommands.alterationOptions(arguments);
        Map<String, String> request = ResvCommands.alteration(options, client);
        subject = client.resvId(options.operands(1, "pbs_ralter [options] reservation_identifier")
                .getFirst());
        reservations().alter(caller, subject, request);
    }

    private void qmgr() {
        String text =
                Options.parse("aec:z", arguments).value('c').orElseThrow(() -> Options.usage("qmgr -c directive"));
        List<Directive> directives;
        try {
            directives = DirectiveParser.parse("directive", text);
        } catch (IllegalArgumentException e) {
            throw new Refusal(ErrorText.of(e));
        }
        ManagerRequests manager = new ManagerRequests(server);
        for (Directive directive : directives) {
            forEachObject(
                    manager.namesIn(directive),
                    object -> manager.execute(caller, directive, object),
                    (object, refusal) -> "obj=%s svr=default: %s".formatted(object, refusal.getMessage()));
        }
    }

    private void pbsnodes() {
        Options options = Options.parse("orC:", arguments);
        List<Directive.Setting> settings = new ArrayList<>();
        if (options.has('o') || options.has('r')) {
            settings.add(new Directive.Setting(
                    "state", options.has('o') ? Directive.Operator.INCR : Directive.Operator.DECR, "offline"));
        }
        options.value('C')
                .ifPresent(text ->
                        settings.add(new Directive.Setting(AttributeNames.COMMENT, Directive.Operator.SET, text)));
        if (settings.isEmpty() || options.operands().isEmpty()) {
            throw Options.usage("pbsnodes [-o | -r] [-C comment] host...");
        }
        forEachObject(
                options.operands(),
                host -> new ManagerRequests(server).setHost(caller, host, settings),
                (host, refusal) -> "Error marking node %s - %s".formatted(host, refusal.getMessage()));
    }

    private void periodic() {
        if (!arguments.isEmpty()) {
            throw Options.usage("periodic");
        }
        new ManagerRequests(server).applyPeriodicChanges(server.raise(Event.periodic()));
    }

    private Reservations reservations() {
        return new Reservations(server);
    }

    private void forEachResv(BiConsumer<Caller, String> request) {
        List<String> ids = Options.parse("", arguments).operands(1, name + " reservation_identifier...");
        forEachObject(
                ids.stream().map(client::resvId).toList(),
                id -> {
                    subject = id;
                    request.accept(caller, id);
                },
                (id, refusal) -> refusal.getMessage() + " " + id);
    }

    private void forEachJob(List<String> written, Consumer<String> request) {
        forEachObject(
                written.stream().map(client::jobId).toList(),
                id -> {
                    subject = id;
                    request.accept(id);
                },
                (id, refusal) -> {
                    // Only qdel names the job even when it says that it has finished.
                    boolean bare = refusal.is(PbsError.UNKNOWN_NODE)
                            || refusal.is(PbsError.BAD_OPTION)
                            || (refusal.is(PbsError.FINISHED) && !"qdel".equals(name));
                    return refusal.getMessage() + (bare ? "" : " " + id);
                });
    }

    /**
     * Makes the request for each object. Like the real commands, it goes on after a refusal, and reports all refusals
     * at the end.
     */
    private static void forEachObject(
            List<String> objects, Consumer<String> request, BiFunction<String, Refusal, String> wording) {
        List<String> messages = new ArrayList<>();
        for (String object : objects) {
            try {
                request.accept(object);
            } catch (Refusal refusal) {
                messages.add(wording.apply(object, refusal));
            }
        }
        if (!messages.isEmpty()) {
            throw new Refusal(String.join("\n", messages));
        }
    }
}
