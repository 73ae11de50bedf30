/** Throws from the same places again and again, also from intrinsics, and may exit while it holds two monitors. */
public class Audited {
    static int[] numbers = new int[4];

    static int divide(int x) { return 10 / x; }

    static synchronized int fail(int how) {
        switch (how) {
            case 0: return divide(how);
            case 1: System.arraycopy(numbers, how, numbers, 0, 4); return 0;
            default: return Math.addExact(Integer.MAX_VALUE, how);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30; i++) {
            try { fail(i % 3); } catch (RuntimeException e) { numbers = new int[4]; }
        }
        if (args.length > 0) {
            synchronized (numbers) { synchronized (args) { System.exit(0); } }
        }
    }
}
