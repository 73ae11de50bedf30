/** Exceptions through many frames, finally blocks that override, resources, and the traces that are left. */
public class Unwinding {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static class Signal extends RuntimeException {
        final int level;

        Signal(int level) {
            super("level " + level);
            this.level = level;
        }
    }

    record Resource(int id, boolean fails) implements AutoCloseable {
        public void close() {
            mix(id);
            if (fails) throw new IllegalStateException("close " + id);
        }
    }

    static long descend(int depth, int catcher, long carried) {
        double kept = carried * 0.5;
        try {
            if (depth == 0) throw new Signal(catcher);
            return descend(depth - 1, catcher, carried * 3) + 1;
        } catch (Signal signal) {
            if (signal.level != depth) throw signal;
            return (long) kept;
        } finally {
            mix(depth + carried);
        }
    }

    @SuppressWarnings("finally")
    static int overriding(int i) {
        int state = 1;
        for (int round = 0; round < 3; round++) {
            try {
                try {
                    state += 12 / (i % 4);
                    if (i % 5 == round) return state;
                } finally {
                    state *= 2;
                    if (i % 3 == round) continue;
                }
            } catch (ArithmeticException e) {
                state -= 7;
            }
        }
        return state;
    }

    static void resources(int bits) {
        try (Resource a = new Resource(1, (bits & 1) != 0); Resource b = new Resource(2, (bits & 2) != 0)) {
            if ((bits & 4) != 0) throw new Signal(a.id() + b.id());
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 600; i++) {
            mix(overriding(i));
            try {
                mix(descend(5, i % 7, i));
                resources(i % 8);
            } catch (RuntimeException e) {
                mix(e.getMessage().hashCode() + e.getSuppressed().length);
                if (i >= 590) new Error("round " + i, e).printStackTrace(System.out);
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## Unwinding " + sum);
    }
}
