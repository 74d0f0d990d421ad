package org.pbshook.fairshare;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandleProxies;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * What the scheduler's Python gives a formula: all of {@code math}, and the built-in functions over numbers. Every number
 * is a double here, and {@link ArithmeticException} stands for whatever Python raises.
 */
final class PythonMath {
    static final Map<String, Double> CONSTANTS = Map.of(
            "e", Math.E,
            "pi", Math.PI,
            "tau", Math.TAU,
            "inf", Double.POSITIVE_INFINITY,
            "nan", Double.NaN,
            "True", 1.0,
            "False", 0.0);

    private static final int UNLIMITED = Integer.MAX_VALUE;
    /** Rounding to more digits than this, either way, changes no double any further. */
    private static final int MAX_DIGITS = 400;

    private static final double ISCLOSE_TOLERANCE = 1e-9;
    private static final Map<String, Function> FUNCTIONS = new HashMap<>();
    private static final Map<String, DoubleUnaryOperator> LIBM = new ConcurrentHashMap<>();

    /**
     * @param lists how many lists the function takes, whose items are then its numbers
     * @param minArguments the fewest numbers that the function takes
     */
    record Function(int lists, int minArguments, int maxArguments, ToDoubleFunction<double[]> body) {
        double apply(double... numbers) {
            double value = body.applyAsDouble(numbers);
            require(Double.isFinite(value) || !Arrays.stream(numbers).allMatch(Double::isFinite));
            return value;
        }
    }

    static {
        for (String name : List.of(
                "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp2",
                "expm1", "fabs", "lgamma", "log10", "log1p", "log2", "sin", "sinh", "sqrt", "tan", "tanh")) {
            unary(name, x -> libm(name, x));
        }
        unary("gamma", x -> libm("tgamma", x));
        unary("abs", Math::abs);
        unary("bool", x -> fromBoolean(x != 0));
        unary("ceil", x -> requireInteger(Math.ceil(x)));
        unary("degrees", Math::toDegrees);
        unary("factorial", x -> arrangements(x, x, false));
        unary("float", x -> x);
        unary("floor", x -> requireInteger(Math.floor(x)));
        unary("int", PythonMath::truncate);
        unary("isfinite", x -> fromBoolean(Double.isFinite(x)));
        unary("isinf", x -> fromBoolean(Double.isInfinite(x)));
        unary("isnan", x -> fromBoolean(Double.isNaN(x)));
        unary("isqrt", x -> integer(x).sqrt().doubleValue());
        unary("radians", Math::toRadians);
        unary("trunc", PythonMath::truncate);
        unary("ulp", Math::ulp);
        binary("atan2", Math::atan2);
        binary("comb", (n, k) -> arrangements(n, k, true));
        binary("copysign", Math::copySign);
        binary("fmod", (x, y) -> x % y);
        binary(
                "isclose",
                (x, y) -> fromBoolean(x == y
                        || (Double.isFinite(x - y)
                                && Math.abs(x - y) <= ISCLOSE_TOLERANCE * Math.max(Math.abs(x), Math.abs(y)))));
        binary("ldexp", (x, i) -> Math.scalb(x, (int) requireInteger(i)));
        binary("nextafter", Math::nextAfter);
        binary("pow", Math::pow);
        binary("remainder", Math::IEEEremainder);
        define("log", 0, 1, 2, x -> x.length == 1 ? log(x[0]) : log(x[0]) / log(x[1]));
        define("perm", 0, 1, 2, x -> arrangements(x[0], x[x.length - 1], false));
        define("round", 0, 1, 2, x -> x.length == 1 ? requireInteger(Math.rint(x[0])) : round(x[0], x[1]));
        fold("gcd", 0, 0, PythonMath::gcd);
        fold("hypot", 0, 0, Math::hypot);
        fold("lcm", 0, 1, (x, y) -> gcd(x, y) == 0 ? 0 : Math.abs(x / gcd(x, y) * y));
        define("max", 0, 2, UNLIMITED, x -> Arrays.stream(x).max().orElseThrow());
        define("min", 0, 2, UNLIMITED, x -> Arrays.stream(x).min().orElseThrow());

        define("max", 1, 1, UNLIMITED, x -> Arrays.stream(x).max().orElseThrow());
        define("min", 1, 1, UNLIMITED, x -> Arrays.stream(x).min().orElseThrow());
        define("len", 1, 0, UNLIMITED, x -> x.length);
        fold("all", 1, 1, (x, y) -> fromBoolean(x != 0 && y != 0));
        fold("any", 1, 0, (x, y) -> fromBoolean(x != 0 || y != 0));
        fold("fsum", 1, 0, Double::sum);
        fold("prod", 1, 1, (x, y) -> x * y);
        fold("sum", 1, 0, Double::sum);
        define(
                "dist",
                2,
                0,
                UNLIMITED,
                x -> IntStream.range(0, x.length / 2)
                        .mapToDouble(i -> x[i] - x[i + x.length / 2])
                        .reduce(0, Math::hypot));

        // These return a pair, so each is a number only with its index.
        binary("divmod[0]", PythonMath::floorDivide);
        binary("divmod[1]", PythonMath::modulo);
        unary("frexp[0]", x -> Math.scalb(x, -exponent(x)));
        unary("frexp[1]", PythonMath::exponent);
        unary("modf[0]", x -> x - truncate(x));
        unary("modf[1]", PythonMath::truncate);
    }

    private PythonMath() {}

    /** @param name with its index, if the call has one */
    static Optional<Function> find(String name, int lists) {
        return Optional.ofNullable(FUNCTIONS.get(name + "/" + lists));
    }

    static double fromBoolean(boolean condition) {
        return condition ? 1 : 0;
    }

    static double divide(double x, double y) {
        require(y != 0);
        return x / y;
    }

    static double floorDivide(double x, double y) {
        return Math.rint(divide(x - modulo(x, y), y));
    }

    /** The result has the divisor's sign. */
    static double modulo(double x, double y) {
        require(y != 0);
        double rest = x % y;
        return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
    }

    static double power(double x, double y) {
        return find("pow", 0).orElseThrow().apply(x, y);
    }

    static BigInteger integer(double x) {
        return new BigDecimal(requireInteger(x)).toBigInteger();
    }

    static double requireInteger(double x) {
        require(Double.isFinite(x) && x == Math.rint(x));
        return x;
    }

    static void require(boolean condition) {
        if (!condition) {
            throw new ArithmeticException();
        }
    }

    private static double truncate(double x) {
        return requireInteger(x < 0 ? Math.ceil(x) : Math.floor(x));
    }

    private static double log(double x) {
        require(x > 0);
        return Math.log(x);
    }

    private static double round(double x, double digits) {
        int scale = Math.clamp((long) requireInteger(digits), -MAX_DIGITS, MAX_DIGITS);
        return Double.isFinite(x)
                ? new BigDecimal(x).setScale(scale, RoundingMode.HALF_EVEN).doubleValue()
                : x;
    }

    private static double gcd(double x, double y) {
        return integer(x).gcd(integer(y)).doubleValue();
    }

    private static int exponent(double x) {
        return x == 0 ? 0 : Math.getExponent(x) + 1;
    }

    /** The ways to take k of n things. */
    private static double arrangements(double n, double k, boolean unordered) {
        require(requireInteger(n) >= 0 && requireInteger(k) >= 0);
        double steps = unordered ? Math.min(k, n - k) : k;
        double ways = k > n ? 0 : 1;
        for (int i = 0; i < steps && ways > 0 && Double.isFinite(ways); i++) {
            ways = ways * (n - i) / (unordered ? i + 1 : 1);
        }
        return ways;
    }

    /** Python's own functions are the C library's. */
    @SuppressWarnings("restricted")
    private static double libm(String name, double x) {
        return LIBM.computeIfAbsent(name, _ -> {
                    Linker linker = Linker.nativeLinker();
                    return MethodHandleProxies.asInterfaceInstance(
                            DoubleUnaryOperator.class,
                            linker.downcallHandle(
                                    linker.defaultLookup().findOrThrow(name),
                                    FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE)));
                })
                .applyAsDouble(x);
    }

    private static void unary(String name, DoubleUnaryOperator body) {
        define(name, 0, 1, 1, x -> body.applyAsDouble(x[0]));
    }

    private static void binary(String name, DoubleBinaryOperator body) {
        define(name, 0, 2, 2, x -> body.applyAsDouble(x[0], x[1]));
    }

    private static void fold(String name, int lists, double start, DoubleBinaryOperator step) {
        define(name, lists, 0, UNLIMITED, x -> Arrays.stream(x).reduce(start, step));
    }

    private static void define(
            String name, int lists, int minArguments, int maxArguments, ToDoubleFunction<double[]> body) {
        FUNCTIONS.put(name + "/" + lists, new Function(lists, minArguments, maxArguments, body));
    }
}
