/** A guard fails under held and removed locks. The interpreter has to own them all, and release each once. */
public class DeoptLocks {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static final class Counter {
        int count;

        synchronized int add(int x, int rare) {
            if (x == rare) held(this);
            return count += x;
        }
    }

    static Object leaked;

    static void held(Object lock) {
        leaked = lock;
        lock.notify();
        System.out.println("held " + Thread.holdsLock(lock));
    }

    static int shared(Counter counter, int x) {
        synchronized (counter) {
            return counter.add(x, 3000);
        }
    }

    static int removed(Object outer, int x) {
        Counter own = new Counter();
        synchronized (outer) {
            synchronized (own) {
                return own.add(x, 3100) + own.count;
            }
        }
    }

    static int throwing(Object inner, int x) {
        Object own = new Object();
        synchronized (own) {
            synchronized (inner) {
                if (x != 3200) return x;
                held(own);
                throw new IllegalStateException();
            }
        }
    }

    public static void main(String[] args) {
        Counter counter = new Counter();
        for (int i = 0; i < 3300; i++) {
            try {
                mix(shared(counter, i) + removed(counter, i) + throwing(counter, i));
            } catch (IllegalStateException e) {
                mix(-1);
            }
            if (i >= 3000) mix((Thread.holdsLock(leaked) ? 1 : 0) + (Thread.holdsLock(counter) ? 2 : 0));
        }
        System.out.println("##DIFFTEST-CHECKSUM## DeoptLocks " + sum);
    }
}
