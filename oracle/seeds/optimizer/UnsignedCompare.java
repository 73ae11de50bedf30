/** Two signed tests that make one unsigned test, but only where the upper bound cannot be negative. */
public class UnsignedCompare {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int index(int i, int[] cells) { return i >= 0 && i < cells.length ? cells[i] : -1; }

    static int outside(int i, int[] cells) { return i < 0 || i >= cells.length ? -1 : cells[i]; }

    static int digit(int c) { return c >= '0' && c <= '9' ? c - '0' : -1; }

    static int straddling(int x) { return x > -2000000000 && x < 2000000000 ? 1 : 0; }

    static int empty(int x) { return x > 57 && x < 48 ? 1 : 0; }

    static int anyBound(int x, int limit) { return x >= 0 && x < limit ? 1 : 0; }

    static int wide(long x) { return x >= -1 && x <= Integer.MAX_VALUE ? 1 : 0; }

    public static void main(String[] args) {
        int[] ints = {0, 2, 3, -1, -2, 47, 48, 57, 58, 2000000000, -2000000000, Integer.MAX_VALUE, Integer.MIN_VALUE};
        int[][] arrays = {{4, 5, 6}, {}};
        for (int i = 0; i < 2000; i++) {
            int x = ints[i % 13], y = ints[i / 13 % 13];
            mix(index(x, arrays[i % 2]) + 10 * outside(y, arrays[i % 2]) + 100 * digit(x));
            mix(straddling(x) + 2 * empty(x) + 4 * anyBound(x, y) + 8 * wide((long) x + y));
        }
        System.out.println("##DIFFTEST-CHECKSUM## UnsignedCompare " + sum);
    }
}
