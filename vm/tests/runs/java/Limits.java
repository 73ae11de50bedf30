/** Runs into the limit that its argument names. */
public class Limits {
    static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }

    static synchronized int forever(int[] cell) { return cell[0] + forever(cell); }

    static void fill() {
        Object[] chain = null;
        while (true) chain = new Object[] {chain, new long[100]};
    }

    static void fork(int n) {
        if (n == 0) return;
        fork(n - 1);
        fork(n - 1);
    }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage());
        }
    }

    static Object kept;

    static void stop(String way) {
        switch (way) {
            case "spin" -> { while (true) {} }
            case "spin-calls" -> fork(100);
            case "spin-allocations" -> { for (int i = 0; i < 10000; i++) kept = new byte[1 << 20]; }
            case "spin-collections" -> { for (int i = 0; i < 100; i++) System.gc(); }
            case "print" -> { for (int i = 0; ; i++) System.out.println(i); }
            case "exit" -> System.exit(7);
            case "clock" -> System.exit((int) (System.nanoTime() & 0));
            case "nan" -> System.exit(Float.floatToRawIntBits(Float.NaN) & 0);
            default -> kept = new java.util.TreeMap<String, String>();
        }
    }

    public static void main(String[] args) {
        if (args[0].equals("recurse")) {
            System.out.println(depth(10000));
            try {
                forever(new int[1]);
            } catch (StackOverflowError e) {
                System.out.println("overflow, locked: " + Thread.holdsLock(Limits.class));
            }
        } else if (args[0].equals("fill")) {
            attempt(Limits::fill);
            attempt(() -> kept = new long[1000][1000]);
            attempt(() -> kept = new byte[Integer.MAX_VALUE]);
            System.out.println(new int[100000].length);
        } else {
            try {
                stop(args[0]);
            } finally {
                System.out.println("finally");
            }
        }
    }
}
