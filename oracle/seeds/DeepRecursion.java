/** Runaway recursion is caught, unwinds every frame and lock, and leaves the VM able to recurse again. */
public class DeepRecursion {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    interface Step { long take(long n); }

    static int open;

    static int direct(int n) { return direct(n + 1) + 1; }

    static double wide(double a, long b, Object c) { return wide(a + 1, b - 1, c) * a + b; }

    static void locking(Object lock) {
        synchronized (lock) {
            open++;
            try {
                locking(lock);
            } finally {
                open--;
            }
        }
    }

    static final class Bounce implements Step {
        public long take(long n) { return ((Step) this).take(n ^ 1) - 1; }
    }

    static int ackermann(int m, int n) {
        return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
    }

    public static void main(String[] args) {
        Object lock = new Object();
        for (int kind = 0; kind < 4; kind++) {
            long before = sum;
            try {
                switch (kind) {
                    case 0 -> direct(0);
                    case 1 -> wide(0, 0, lock);
                    case 2 -> locking(lock);
                    default -> new Bounce().take(0);
                }
                System.out.println("returned");
            } catch (StackOverflowError e) {
                System.out.println(kind + " overflowed; open " + open + ", locked " + Thread.holdsLock(lock));
                mix(before + ackermann(2, 20 + kind));
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## DeepRecursion " + sum);
    }
}
