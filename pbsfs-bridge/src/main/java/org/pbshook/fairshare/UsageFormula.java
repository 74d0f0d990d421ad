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
public final class UsageFormula {
    private static final String NUMBER = "(?:\\d[\\d_]*\\.?[\\d_]*|\\.\\d[\\d_]*)(?:[eE][-+]?\\d+)?";
    private static final Pattern TOKEN = Pattern.compile(NUMBER + "|\\w+|\\*\\*|//|[<>=!]=|\\S");
    /** The scheduler gives these names values that depend on its own state. */
    private static final Set<String> SCHEDULER_VARIABLES = Set.of(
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
    private final Term root;

    private interface Term extends ToDoubleFunction<Map<String, Double>> {}

    /** @throws IllegalArgumentException if a job's resources alone do not give the formula's value */
    public UsageFormula(String text) {
        this.text = text;
        tokens = TOKEN.matcher(text)
                .results()
                .map(match -> match.group())
                .collect(Collectors.toCollection(ArrayDeque::new));
        root = parseExpression();
        if (!tokens.isEmpty()) {
            throw unsupported(tokens.peek());
        }
    }

    public static boolean isSupported(String text) {
        try {
            new UsageFormula(text);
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
            double value = root.applyAsDouble(used);
            return Double.isFinite(value) ? value : 0;
        } catch (ArithmeticException _) {
            return 0;
        }
    }

    private Term parseExpression() {
        Term value = parseOr();
        if (!accept("if")) {
            return value;
        }
        Term condition = parseOr();
        expect("else");
        Term otherwise = parseExpression();
        return used -> (condition.applyAsDouble(used) != 0 ? value : otherwise).applyAsDouble(used);
    }

    private Term parseOr() {
        Term left = parseAnd();
        return accept("or") ? shortCircuit(true, left, parseOr()) : left;
    }

    private Term parseAnd() {
        Term left = parseNot();
        return accept("and") ? shortCircuit(false, left, parseAnd()) : left;
    }

    private static Term shortCircuit(boolean truth, Term left, Term right) {
        return used -> {
            double value = left.applyAsDouble(used);
            return (value != 0) == truth ? value : right.applyAsDouble(used);
        };
    }

    private Term parseNot() {
        if (!accept("not")) {
            return parseComparison();
        }
        Term operand = parseNot();
        return used -> PythonMath.fromBoolean(operand.applyAsDouble(used) == 0);
    }

    /** As in Python, {@code a < b < c} is {@code a < b and b < c}. */
    private Term parseComparison() {
        Term left = parseSum();
        List<Term> tests = new ArrayList<>();
        while (isNextIn(COMPARISONS)) {
            BiPredicate<Double, Double> test = popOperator(COMPARISONS);
            Term right = parseSum();
            tests.add(join((a, b) -> PythonMath.fromBoolean(test.test(a, b)), left, right));
            left = right;
        }
        return tests.stream()
                .reduce((first, next) -> shortCircuit(false, first, next))
                .orElse(left);
    }

    private Term parseSum() {
        return parseChain(SUMS, () -> parseChain(PRODUCTS, this::parseSigned));
    }

    private Term parseChain(Map<String, DoubleBinaryOperator> operators, Supplier<Term> operand) {
        Term term = operand.get();
        while (isNextIn(operators)) {
            term = join(popOperator(operators), term, operand.get());
        }
        return term;
    }

    private Term parseSigned() {
        if (isNextIn(SUMS)) {
            return join(popOperator(SUMS), _ -> 0, parseSigned());
        }
        Term base = parseAtom();
        return accept("**") ? join(PythonMath::power, base, parseSigned()) : base;
    }

    private Term parseAtom() {
        String token = tokens.isEmpty() ? "" : tokens.pop();
        if (token.equals("(")) {
            Term inner = parseExpression();
            expect(")");
            return inner;
        }
        if (token.matches(NUMBER)) {
            double number = Double.parseDouble(token.replace("_", ""));
            return _ -> number;
        }
        if (!token.matches("\\w+") || SCHEDULER_VARIABLES.contains(token)) {
            throw unsupported(token);
        }
        if (accept("(")) {
            return parseCall(token);
        }
        // In the scheduler, Python's constants hide resources of the same name.
        if (PythonMath.CONSTANTS.containsKey(token)) {
            double constant = PythonMath.CONSTANTS.get(token);
            return _ -> constant;
        }
        resources.add(token);
        return used -> used.getOrDefault(token, 0.0);
    }

    private Term parseCall(String name) {
        List<Term> numbers = new ArrayList<>();
        int lists = 0;
        while (accept("[")) {
            numbers.addAll(parseItemsUpTo("]"));
            lists++;
            accept(",");
        }
        numbers.addAll(parseItemsUpTo(")"));
        String index = "";
        if (accept("[")) {
            index = "[" + tokens.poll() + "]";
            expect("]");
        }
        PythonMath.Function function = PythonMath.find(name + index, lists)
                .filter(found -> found.minArguments() <= numbers.size() && numbers.size() <= found.maxArguments())
                .orElseThrow(() -> unsupported(name));
        return used -> function.apply(
                numbers.stream().mapToDouble(term -> term.applyAsDouble(used)).toArray());
    }

    private List<Term> parseItemsUpTo(String end) {
        List<Term> items = new ArrayList<>();
        while (!accept(end)) {
            items.add(parseExpression());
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
        if (!accept(token)) {
            throw unsupported(tokens.isEmpty() ? "" : tokens.peek());
        }
    }

    private boolean accept(String token) {
        return token.equals(tokens.peek()) && tokens.remove(token);
    }

    private static Term join(DoubleBinaryOperator operator, Term left, Term right) {
        return used -> operator.applyAsDouble(left.applyAsDouble(used), right.applyAsDouble(used));
    }

    private IllegalArgumentException unsupported(String token) {
        String cause = token.isEmpty() ? "it ends too early" : "\"" + token + "\" is not arithmetic over resources";
        return new IllegalArgumentException(
                "sched_config: fairshare_usage_res: cannot work out a job's charge from \"%s\": %s"
                        .formatted(text, cause));
    }
}
