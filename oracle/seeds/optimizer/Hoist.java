/** Invariant work in loops, some of which must stay: it throws in a loop that never runs, or an alias changes it. */
public class Hoist {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int progress;

    int scale = 3;

    static long pure(int a, long b, double c, int trips) {
        long total = 0;
        for (int i = 0; i < trips; i++) {
            for (int j = 0; j < 2; j++) total += (a * 31 ^ b >> 3) + (long) (c * c) + (i * a | j);
        }
        return total;
    }

    static int throwing(Hoist holder, int divisor, int trips) {
        int total = 0;
        for (int i = 0; i < trips; i++) {
            progress++;
            total += holder.scale;
            if (i == 2) total += 1000 / divisor;
        }
        return total;
    }

    static int aliased(Hoist read, Hoist written, int[] cells, int trips) {
        int total = 0;
        for (int i = 0; i < trips; i++) {
            total += read.scale + cells[1];
            written.scale += i;
            cells[i] ^= total;
        }
        return total;
    }

    public static void main(String[] args) {
        Hoist[] holders = {new Hoist(), new Hoist(), null};
        int[] cells = new int[5];
        for (int i = 0; i < 2000; i++) {
            mix(pure(i << 20, -i, i * 1e7, i % 4));
            try {
                mix(throwing(holders[i % 3], i % 7, i % 5));
            } catch (NullPointerException | ArithmeticException e) {
                mix(progress);
            }
            mix(aliased(holders[0], holders[i % 2], cells, i % 5));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Hoist " + sum);
    }
}
