/** Comparisons that ranges and earlier tests decide, beside ones that wrap-around leaves open. */
public class Ranges {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int decided(int x, int[] table) {
        int low = x & 15, bits = 0;
        if (low < 16) bits |= 1;
        if (low + 3 > 2) bits |= 2;
        if (x >>> 28 >= 0) bits |= 4;
        if ((char) x < 0 || (byte) x > 127) bits |= 8;
        if (table.length < 0) bits |= 16;
        if (x > 10 && x > 5) bits |= 32;
        return bits + table[low];
    }

    static int open(int x, long y) {
        int bits = 0;
        if ((x & 15) < 15) bits |= 1;
        if (x > 0 && x + 1 > 0) bits |= 2;
        if (x < 0 && -x > 0) bits |= 4;
        if (x % 8 >= 0) bits |= 8;
        if (Math.abs(x) >= 0) bits |= 16;
        if ((x & 0xffff) * (x & 0xffff) >= 0) bits |= 32;
        if (x >>> (int) y >= 0) bits |= 64;
        if (y >= 0 && (int) y >= 0) bits |= 128;
        if (x >= 10 && x > 10) bits |= 256;
        if ((x & 3) << 30 >= 0) bits |= 512;
        return bits;
    }

    static int wrapping(int start) {
        int negatives = 0;
        for (int i = start, left = 6; left > 0; i++, left--) {
            if (i < start) negatives++;
        }
        return negatives;
    }

    public static void main(String[] args) {
        int[] ints = {0, 5, 10, 11, 15, -1, -8, 0xffff, Integer.MAX_VALUE - 2, Integer.MAX_VALUE, Integer.MIN_VALUE};
        long[] longs = {0, 1, 32, 1L << 31, -1, Long.MAX_VALUE};
        int[] table = new int[16];
        for (int i = 0; i < 2000; i++) {
            table[i & 15] += i;
            mix(decided(ints[i % 11], table));
            mix(open(ints[i % 11], longs[i % 6]));
            mix(wrapping(ints[i % 11]));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Ranges " + sum);
    }
}
