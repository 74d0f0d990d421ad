package org.pbshook.fairshare;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A {@code fairshare_usage_res}: Python arithmetic over a job's resources, in seconds and kilobytes. */
public final class Formula {
    private static final Pattern TOKEN =
            Pattern.compile("(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?|\\w+|\\*\\*|//|\\S");
    /** The scheduler gives these values that depend on its own state. */
    private static final Set<String> SPECIAL = Set.of(
            "eligible_time",
            "queue_priority",
            "job_priority",
            "fairshare_perc",
            "fair_share_perc",
            "fairshare_tree_usage",
            "fairshare_factor",
            "accrue_type");

    private static final Map<String, DoubleBinaryOperator> SUMS = Map.of("+", Double::sum, "-", (a, b) -> a - b);
    private static final Map<String, DoubleBinaryOperator> PRODUCTS = Map.of(
            "*",
            (a, b) -> a * b,
            "/",
            (a, b) -> a / b,
            "//",
            (a, b) -> Math.floor(a / b),
            "%",
            (a, b) -> a - b * Math.floor(a / b));
    private static final Map<String, DoubleBinaryOperator> FOLDS =
            Map.of("min", Math::min, "max", Math::max, "pow", Math::pow);
    private static final Map<String, DoubleUnaryOperator> FUNCTIONS = Map.of(
            "abs",
            Math::abs,
            "ceil",
            Math::ceil,
            "floor",
            Math::floor,
            "round",
            Math::rint,
            "sqrt",
            Math::sqrt,
            "log",
            Math::log,
            "log10",
            Math::log10,
            "exp",
            Math::exp,
            "float",
            x -> x,
            "int",
            x -> x < 0 ? Math.ceil(x) : Math.floor(x));

    private final String text;
    private final Deque<String> tokens;
    private final Term whole;

    private interface Term extends ToDoubleFunction<Map<String, Double>> {}

    /** @throws IllegalArgumentException if it is more than arithmetic */
    public Formula(String text) {
        this.text = text;
        tokens = TOKEN.matcher(text)
                .results()
                .map(match -> match.group())
                .collect(Collectors.toCollection(ArrayDeque::new));
        whole = sum();
        if (!tokens.isEmpty()) {
            throw unsupported(tokens.peek());
        }
    }

    public static boolean isSupported(String text) {
        try {
            new Formula(text);
            return true;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    /** What the scheduler charges for this much use. It charges increases only, so a constant term costs nothing. */
    public double cost(Map<String, Double> used) {
        return Math.max(0, value(used) - value(Map.of()));
    }

    /** Where Python raises an exception, the scheduler takes 0. */
    private double value(Map<String, Double> resources) {
        double value = whole.applyAsDouble(resources);
        return Double.isFinite(value) ? value : 0;
    }

    private Term sum() {
        return chain(SUMS, () -> chain(PRODUCTS, this::signed));
    }

    private Term chain(Map<String, DoubleBinaryOperator> operators, Supplier<Term> operand) {
        Term term = operand.get();
        while (!tokens.isEmpty() && operators.containsKey(tokens.peek())) {
            term = join(operators.get(tokens.pop()), term, operand.get());
        }
        return term;
    }

    private Term signed() {
        if (!tokens.isEmpty() && SUMS.containsKey(tokens.peek())) {
            return join(SUMS.get(tokens.pop()), _ -> 0, signed());
        }
        Term base = atom();
        return skip("**") ? join(Math::pow, base, signed()) : base;
    }

    private Term atom() {
        String token = tokens.isEmpty() ? "" : tokens.pop();
        if (token.equals("(")) {
            return closed(sum());
        }
        if (token.matches("[0-9.]*[0-9][0-9.]*([eE].*)?")) {
            double number = Double.parseDouble(token);
            return _ -> number;
        }
        if (!token.matches("\\w+") || SPECIAL.contains(token)) {
            throw unsupported(token);
        }
        return skip("(") ? call(token) : resources -> resources.getOrDefault(token, 0.0);
    }

    private Term call(String function) {
        Term term = sum();
        if (FUNCTIONS.containsKey(function)) {
            Term argument = closed(term);
            return resources -> FUNCTIONS.get(function).applyAsDouble(argument.applyAsDouble(resources));
        }
        if (!FOLDS.containsKey(function)) {
            throw unsupported(function);
        }
        while (skip(",")) {
            term = join(FOLDS.get(function), term, sum());
        }
        return closed(term);
    }

    private Term closed(Term term) {
        if (!skip(")")) {
            throw unsupported(tokens.isEmpty() ? "" : tokens.peek());
        }
        return term;
    }

    private boolean skip(String token) {
        return token.equals(tokens.peek()) && tokens.remove(token);
    }

    /** A step that is not finite stands for an exception, which no later step can undo. */
    private static Term join(DoubleBinaryOperator operator, Term left, Term right) {
        return resources -> {
            double value = operator.applyAsDouble(left.applyAsDouble(resources), right.applyAsDouble(resources));
            return Double.isFinite(value) ? value : Double.NaN;
        };
    }

    private IllegalArgumentException unsupported(String token) {
        return new IllegalArgumentException(
                "sched_config: fairshare_usage_res: cannot work out a job's charge from \"%s\": %s"
                        .formatted(
                                text,
                                token.isEmpty()
                                        ? "it ends too early"
                                        : "\"" + token + "\" is not arithmetic over resources"));
    }
}
