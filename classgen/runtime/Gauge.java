package jitfuzz;

/**
 * Runs a variant with calls of this class put into it, and reports whether it can be judged.
 *
 * <p>The last line of stdout is the report. It is `ends` and the work of each method, or else `endless`, `refused` and
 * a call, or `error` and an error that depends on the JVM.
 *
 * <p>The generator embeds the compiled class, and writes the bodies of its native methods. Run ./build after changing it.
 */
public final class Gauge {
    private static final int ELEMENTS_PER_UNIT = 16;
    /** An exception fills in its stack trace, and makes compiled code trap. */
    private static final int CATCH_COST = 100;

    private static final Error STOP = new Error();
    private static final long[] WORK = new long[methods()];
    private static long left = limit();
    private static Throwable error;

    private static native int methods();

    private static native long limit();

    public static void main(String[] arguments) {
        try {
            Variant.main(arguments);
        } catch (Throwable thrown) {
            caught(thrown, 0);
        }
        StringBuilder report = new StringBuilder();
        if (error != null) {
            report.append("error ").append(error.toString().replace('\n', ' '));
        } else if (Variant.refused != null) {
            report.append("refused ").append(Variant.refused);
        } else if (left < 0) {
            report.append("endless");
        } else {
            report.append("ends");
            for (long work : WORK) report.append(' ').append(work);
        }
        System.out.println(report.toString());
    }

    public static void tick(int cost, int method) {
        WORK[method] += cost;
        if ((left -= cost) < 0) {
            throw STOP;
        }
    }

    public static void allocate(int length, int method) {
        if (length >= ELEMENTS_PER_UNIT) {
            tick(length / ELEMENTS_PER_UNIT, method);
        }
    }

    /** It must not throw, since a handler may cover itself. */
    public static void caught(Throwable thrown, int method) {
        WORK[method] += CATCH_COST;
        left -= CATCH_COST;
        for (int depth = 0; depth < 4 && thrown != null && error == null; depth++) {
            if (thrown instanceof VirtualMachineError || thrown instanceof LinkageError && !isOfInitializer(thrown)) {
                error = thrown;
            }
            thrown = thrown.getCause();
        }
    }

    private static boolean isOfInitializer(Throwable thrown) {
        return thrown instanceof ExceptionInInitializerError
                || String.valueOf(thrown.getMessage()).startsWith("Could not initialize");
    }
}
