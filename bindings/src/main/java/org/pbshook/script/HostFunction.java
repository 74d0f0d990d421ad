package org.pbshook.script;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Declares a function of the {@code pbshook} module that the host implements. Both bindings make a plain forwarding
 * function from each declaration, unless they write the function by hand to convert a value or, in Python, to give it
 * parameters. {@code HostFunctionTest} holds the bindings, the stubs and the implementations to this list.
 *
 * @param id under which the host registers the implementation
 * @param name what hooks call, after {@code pbshook.}; empty if only pbshook's own code calls the function
 * @param parameters the positional parameters
 * @param options keyword parameters in Python, and the members of a last argument in JavaScript
 * @param isRemoved whether the function is left only to tell the hook's author what has replaced it
 */
public record HostFunction(String id, String name, List<String> parameters, List<String> options, boolean isRemoved) {
    public static final List<HostFunction> ALL = List.of(
            declare("prime.is_prime", "is_prime", "at"),
            declare("prime.next_change", "next_prime_change", "at"),
            declare("timer.wake", "wake", "seconds"),
            declare("chunks.list", "chunks"),
            declare("tags.reconcile", "reconcile_tags"),
            declare("tags.borrowing_plan", "borrowing_plan"),
            declare("memory.plan", "memory_plan"),
            declare("shares.reconcile", "reconcile_soft_limits"),
            declare("shares.outstanding_plan", "outstanding_plan"),
            declare("shares.reconcile_outstanding", "reconcile_outstanding"),
            fairshare("usage", "entity").withOptions("scheduler"),
            fairshare("share", "entity").withOptions("scheduler"),
            fairshare("factor", "entity").withOptions("scheduler"),
            fairshare("add", "entity", "delta").withOptions("why", "key", "scheduler"),
            fairshare("set", "entity", "usage").withOptions("why", "key", "scheduler"),
            fairshare("set_all", "usages").withOptions("why", "scheduler"),
            fairshare("charge", "job"),
            fairshare("running", "resource").withOptions("scheduler"),
            fairshare("account_name", "requested", "user", "accounts"),
            fairshare("share_accounts", "accounts"),
            allocations("request"),
            allocations("reserve"),
            allocations("defer"),
            allocations("settle").withOptions("factor"),
            allocations("balance", "project"),
            internal("state.get", "key"),
            internal("state.items", "prefix"),
            internal("state.set", "key", "value"),
            internal("state.add", "key", "amount"),
            internal("state.swap", "key", "expected", "value"),
            internal("cached.last", "key", "known"),
            internal("cached.read", "key", "known", "seconds"),
            internal("cached.store", "key", "known", "value"),
            internal("cached.fail", "key", "known", "error"),
            internal("cached.abandon", "key"),
            internal("policy.settings"),
            removed("tags.borrowing_refusal", "borrowing_refusal"),
            removed("shares.outstanding_refusal", "outstanding_refusal"),
            removed("shares.subjob_limit", "subjob_limit"));

    private static final Map<String, List<String>> ARGUMENTS_BY_ID =
            ALL.stream().collect(Collectors.toMap(HostFunction::id, HostFunction::arguments));

    /** Where a call of the function with this id has an argument. */
    public static int indexOf(String id, String argument) {
        int index = ARGUMENTS_BY_ID.getOrDefault(id, List.of()).indexOf(argument);
        if (index < 0) {
            throw new IllegalStateException("%s is not declared with an argument %s".formatted(id, argument));
        }
        return index;
    }

    /** The names of a call's arguments, in the order of its JSON array. */
    public List<String> arguments() {
        return Stream.concat(parameters.stream(), options.stream()).toList();
    }

    private HostFunction withOptions(String... names) {
        return new HostFunction(id, name, parameters, List.of(names), isRemoved);
    }

    private static HostFunction declare(String id, String name, String... parameters) {
        return new HostFunction(id, name, List.of(parameters), List.of(), false);
    }

    private static HostFunction fairshare(String name, String... parameters) {
        return declare("fairshare." + name, "fairshare." + name, parameters);
    }

    private static HostFunction allocations(String name, String... parameters) {
        return declare("allocations." + name, "allocations." + name, parameters);
    }

    private static HostFunction internal(String id, String... parameters) {
        return declare(id, "", parameters);
    }

    private static HostFunction removed(String id, String name) {
        return new HostFunction(id, name, List.of(), List.of(), true);
    }
}
