package org.pbshook.fairshare;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A {@code fairshare_usage_res}: a Python expression over a job's resources, in seconds and kilobytes. */
public final class Formula {
    private static final String NUMBER = "(?:\\d[\\d_]*\\.?[\\d_]*|\\.\\d[\\d_]*)(?:[eE][-+]?\\d+)?";
    private static final Pattern TOKEN = Pattern.compile(NUMBER + "|\\w+|\\*\\*|//|[<>=!]=|\\S");
    /** The scheduler gives these names values that depend on its own state. */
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
            "*", (a, b) -> a * b, "/", PythonMath::divide, "//", PythonMath::floorDivide, "%", PythonMath::modulo);
    private static final Map<String, BiPredicate<Double, Double>> COMPARISONS = Map.of(
            "<", (a, b) -> a < b,
            "<=", (a, b) -> a <= b,
            ">", (a, b) -> a > b,
            ">=", (a, b) -> a >= b,
            "==", (a, b) -> a.doubleValue() == b.doubleValue(),
            "!=", (a, b) -> a.doubleValue() != b.doubleValue());

    private final Set<String> resources = new TreeSet<>();
    private final String text;
    private final Deque<String> tokens;
    private final Term whole;

    private interface Term extends ToDoubleFunction<Map<String, Double>> {}

    /** @throws IllegalArgumentException if a job's resources alone do not give the formula's value */
    public Formula(String text) {
        this.text = text;
        tokens = TOKEN.matcher(text)
                .results()
                .map(match -> match.group())
                .collect(Collectors.toCollection(ArrayDeque::new));
        whole = expression();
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

    /** The names in the formula that stand for resources. */
    public Set<String> resources() {
        return Collections.unmodifiableSet(resources);
    }

    /** What the scheduler charges for this much use. It charges increases only, so a constant term costs nothing. */
    public double cost(Map<String, Double> used) {
        return Math.max(0, value(used) - value(Map.of()));
    }

    /** Where Python raises an exception, the scheduler takes 0. */
    private double value(Map<String, Double> used) {
        try {
            double value = whole.applyAsDouble(used);
            return Double.isFinite(value) ? value : 0;
        } catch (ArithmeticException _) {
            return 0;
        }
    }

    private Term expression() {
        Term value = either();
        if (!skip("if")) {
            return value;
        }
        Term condition = either();
        expect("else");
        Term otherwise = expression();
        return used -> (condition.applyAsDouble(used) != 0 ? value : otherwise).applyAsDouble(used);
    }

    private Term either() {
        Term left = both();
        return skip("or") ? firstThatIs(true, left, either()) : left;
    }

    private Term both() {
        Term left = negation();
        return skip("and") ? firstThatIs(false, left, both()) : left;
    }

    private static Term firstThatIs(boolean truth, Term left, Term right) {
        return used -> {
            double value = left.applyAsDouble(used);
            return (value != 0) == truth ? value : right.applyAsDouble(used);
        };
    }

    private Term negation() {
        if (!skip("not")) {
            return comparison();
        }
        Term operand = negation();
        return used -> PythonMath.truth(operand.applyAsDouble(used) == 0);
    }

    /** As in Python, {@code a < b < c} is {@code a < b and b < c}. */
    private Term comparison() {
        Term left = sum();
        List<Term> tests = new ArrayList<>();
        while (isNextIn(COMPARISONS)) {
            BiPredicate<Double, Double> test = popOperator(COMPARISONS);
            Term right = sum();
            tests.add(join((a, b) -> PythonMath.truth(test.test(a, b)), left, right));
            left = right;
        }
        return tests.stream()
                .reduce((first, next) -> firstThatIs(false, first, next))
                .orElse(left);
    }

    private Term sum() {
        return chain(SUMS, () -> chain(PRODUCTS, this::signed));
    }

    private Term chain(Map<String, DoubleBinaryOperator> operators, Supplier<Term> operand) {
        Term term = operand.get();
        while (isNextIn(operators)) {
            term = join(popOperator(operators), term, operand.get());
        }
        return term;
    }

    private Term signed() {
        if (isNextIn(SUMS)) {
            return join(popOperator(SUMS), _ -> 0, signed());
        }
        Term base = atom();
        return skip("**") ? join(PythonMath::power, base, signed()) : base;
    }

    private Term atom() {
        String token = tokens.isEmpty() ? "" : tokens.pop();
        if (token.equals("(")) {
            Term inner = expression();
            expect(")");
            return inner;
        }
        if (token.matches(NUMBER)) {
            double number = Double.parseDouble(token.replace("_", ""));
            return _ -> number;
        }
        if (!token.matches("\\w+") || SPECIAL.contains(token)) {
            throw unsupported(token);
        }
        if (skip("(")) {
            return call(token);
        }
        // In the scheduler, Python's constants hide resources of the same name.
        if (PythonMath.CONSTANTS.containsKey(token)) {
            double constant = PythonMath.CONSTANTS.get(token);
            return _ -> constant;
        }
        resources.add(token);
        return used -> used.getOrDefault(token, 0.0);
    }

    private Term call(String name) {
        List<Term> numbers = new ArrayList<>();
        int lists = 0;
        while (skip("[")) {
            numbers.addAll(itemsUpTo("]"));
            lists++;
            skip(",");
        }
        numbers.addAll(itemsUpTo(")"));
        String index = "";
        if (skip("[")) {
            index = "[" + tokens.poll() + "]";
            expect("]");
        }
        PythonMath.Function function = PythonMath.find(name + index, lists)
                .filter(found -> found.least() <= numbers.size() && numbers.size() <= found.most())
                .orElseThrow(() -> unsupported(name));
        return used -> function.apply(
                numbers.stream().mapToDouble(term -> term.applyAsDouble(used)).toArray());
    }

    private List<Term> itemsUpTo(String end) {
        List<Term> items = new ArrayList<>();
        while (!skip(end)) {
            items.add(expression());
            if (!end.equals(tokens.peek())) {
                expect(",");
            }
        }
        return items;
    }

    private boolean isNextIn(Map<String, ?> operators) {
        return !tokens.isEmpty() && operators.containsKey(tokens.peek());
    }

    private <T> T popOperator(Map<String, T> operators) {
        return requireNonNull(operators.get(tokens.pop()));
    }

    private void expect(String token) {
        if (!skip(token)) {
            throw unsupported(tokens.isEmpty() ? "" : tokens.peek());
        }
    }

    private boolean skip(String token) {
        return token.equals(tokens.peek()) && tokens.remove(token);
    }

    private static Term join(DoubleBinaryOperator operator, Term left, Term right) {
        return used -> operator.applyAsDouble(left.applyAsDouble(used), right.applyAsDouble(used));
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
