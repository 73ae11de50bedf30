/** Locks on objects that no one else sees: nested, in loops and left by exceptions, beside one that is shared. */
public class Locks {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static final class Counter {
        int count;

        synchronized int add(int amount) { return count += amount; }
    }

    static int local(int x) {
        Counter counter = new Counter();
        synchronized (counter) {
            counter.add(x);
        }
        for (int i = 0; i < x % 4; i++) counter.add(Integer.MAX_VALUE);
        return counter.count;
    }

    static int throwing(Object shared, int x) {
        Object own = new Object();
        synchronized (shared) {
            synchronized (own) {
                return 1000 / (x % 7);
            }
        }
    }

    static int asked() {
        Object own = new Object();
        synchronized (own) {
            return Thread.holdsLock(own) ? 1 : 0;
        }
    }

    public static void main(String[] args) {
        Object shared = new Object();
        for (int i = 0; i < 2000; i++) {
            mix(local(i) + asked());
            try {
                mix(throwing(shared, i));
            } catch (ArithmeticException e) {
                mix(Thread.holdsLock(shared) ? -1 : -2);
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## Locks " + sum);
    }
}
