/** Counted loops with every remainder, strides both ways, early exits, and bounds at the ends of int. */
public class Unroll {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int up(int from, int to) {
        int hash = 1;
        for (int i = from; i < to; i++) hash = hash * 31 + i;
        return hash;
    }

    static int down(int from, int to) {
        int hash = 1, i = from;
        for (; i >= to; i -= 3) hash = hash * 31 ^ i;
        return hash + i;
    }

    static int overflowing(int from) {
        int trips = 0;
        for (int i = from; i < Integer.MAX_VALUE; i += 2) {
            if (++trips == 9) return i;
        }
        return trips;
    }

    static long rotating(int trips) {
        long a = 0, b = 1;
        for (int i = 0; i < trips; i++) {
            long next = a + b;
            a = b;
            b = next;
        }
        for (int i = 0; i < 3; i++) a = a << 7 ^ b;
        return a;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            int span = i % 19;
            mix(up(-3, span - 5) + up(Integer.MAX_VALUE - span, Integer.MAX_VALUE));
            mix(up(Integer.MIN_VALUE, Integer.MIN_VALUE + span % 4) + up(Integer.MAX_VALUE, Integer.MIN_VALUE));
            mix(down(span, 2) + down(Integer.MIN_VALUE + 3 + span, Integer.MIN_VALUE + 3));
            mix(overflowing(Integer.MAX_VALUE - span) + rotating(span));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Unroll " + sum);
    }
}
