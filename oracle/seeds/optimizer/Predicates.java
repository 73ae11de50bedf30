/** Loops whose range checks all pass, with offsets, strides and bounds that touch both ends of the array. */
public class Predicates {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int window(int[] cells, int from, int to) {
        int total = 0;
        for (int i = from; i < to; i++) total = total * 3 + cells[i - 1] - cells[i + 1];
        return total;
    }

    static long backwards(long[] cells, int from) {
        long total = 0;
        for (int i = from; i >= 0; i -= 2) total = total * 5 + cells[i]++;
        return total;
    }

    static int shifted(byte[] cells, int offset, int from, int to) {
        int total = 0;
        for (int i = from; i < to; i++) total = total * 7 + (cells[i + offset] += 77);
        return total;
    }

    static int pairs(int[] cells, int count) {
        int total = 0;
        for (int i = 0; i < count; i++) total = total * 11 + cells[2 * i] * cells[2 * i + 1];
        return total;
    }

    public static void main(String[] args) {
        int[] ints = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};
        long[] longs = new long[9];
        byte[] bytes = new byte[6];
        for (int i = 0; i < 1500; i++) {
            mix(window(ints, 1 + i % 3, 9 - i % 10));
            mix(backwards(longs, i % 10 - 1));
            mix(shifted(bytes, -i, i, i + 6) + shifted(bytes, 6 - Integer.MAX_VALUE, Integer.MAX_VALUE - 6, Integer.MAX_VALUE));
            mix(pairs(ints, i % 6));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Predicates " + sum);
    }
}
