/** An overriding class loads while several frames that inlined the only target are on the stack. */
public class HierarchyFailsOnStack {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static class Base {
        long value(long x) { return x + 1; }
    }

    /** Only this class names the late one, so that verifying the others does not load it. */
    static class Later {
        static Base make() {
            return new Base() {
                long value(long x) { return x * -5; }
            };
        }
    }

    static Base current = new Base();

    /** A call through this has three targets, so the loading stays out of the caller's compiled code. */
    static Runnable[] actions = {() -> sum++, () -> sum--, () -> current = Later.make()};

    static long descend(int depth, int action, long carried) {
        long before = current.value(carried);
        double kept = carried * 0.25;
        if (depth == 0) actions[action].run();
        else before += descend(depth - 1, action, before);
        return before * 31 + current.value(before) + (long) kept;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3200; i++) {
            long result = descend(i % 4, i == 3003 ? 2 : i % 2, i);
            mix(result + current.value(i));
        }
        System.out.println("##DIFFTEST-CHECKSUM## HierarchyFailsOnStack " + sum);
    }
}
