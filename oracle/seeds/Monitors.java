/** Locks that nest, outlive collections, and are released by returns and by exceptions. */
public class Monitors {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    int count;

    static void held(Object lock) { mix(Thread.holdsLock(lock) ? 1 : 2); }

    synchronized int reenter(int depth, boolean fail) {
        held(this);
        if (depth > 0) return reenter(depth - 1, fail) + count++;
        if (fail) throw new IllegalArgumentException();
        return count;
    }

    static synchronized long onClass(int divisor) {
        held(Monitors.class);
        return 1000L / divisor;
    }

    static int nested(Object outer, Object inner, int i) {
        synchronized (outer) {
            for (int j = 0; j < 4; j++) {
                synchronized (inner) {
                    if (j == i % 6) return new int[j + 20].length;
                    if (j == i % 5) break;
                    inner.notifyAll();
                }
                held(inner);
            }
        }
        return -1;
    }

    public static void main(String[] args) {
        Monitors shared = new Monitors();
        for (int i = 0; i < 2500; i++) {
            Object fresh = i % 97 == 96 ? null : i % 2 == 0 ? new int[3] : shared;
            try {
                mix(nested(shared, fresh, i));
                mix(shared.reenter(i % 4, i % 13 == 0));
                mix(onClass(i % 17));
                if (i % 19 == 0) shared.notify();
            } catch (RuntimeException e) {
                mix(e.getClass().getName().hashCode());
            }
            held(shared);
            held(Monitors.class);
        }
        System.out.println("##DIFFTEST-CHECKSUM## Monitors " + sum);
    }
}
