/** Branches and switches whose way is known, with the merges and loops that vanish behind them. */
public class Branches {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int known(int x) {
        int mode = 2, result = x;
        boolean tracing = false;
        if (tracing) result /= 0 * x;
        switch (mode) {
            case 1 -> result += 10;
            case 2 -> result *= 3;
            case 3 -> result = 0;
            default -> result--;
        }
        while (mode > 2) result += mode--;
        do {
            result ^= 0x55;
        } while (tracing);
        return mode == 2 ? result : -result;
    }

    static int repeated(int x, int y) {
        boolean less = x < y;
        int result = less ? 1 : 2;
        if (less) result += x < y ? 10 : 20;
        else result += x == y ? 30 : 40;
        return result;
    }

    static int unordered(double x, double y) {
        if (x < y) return 1;
        if (x >= y) return x == x ? 2 : 3;
        return x == x ? 4 : 5;
    }

    public static void main(String[] args) {
        int[] ints = {0, -1, 7, Integer.MAX_VALUE, Integer.MIN_VALUE};
        double[] reals = {0.0, -0.0, 1, 0 / 0.0};
        for (int i = 0; i < 2000; i++) {
            mix(known(ints[i % 5]));
            mix(repeated(ints[i % 5], ints[i / 5 % 5]));
            mix(unordered(reals[i % 4], reals[i / 4 % 4]));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Branches " + sum);
    }
}
