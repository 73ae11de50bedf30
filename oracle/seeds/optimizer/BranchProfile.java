/** Branches and cases that are never taken, though the values come as close to them as they can. */
public class BranchProfile {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static long classify(int x, long y, double z, Object item) {
        if (x == Integer.MIN_VALUE) return -1;
        if (y > Integer.MAX_VALUE) y = -y;
        if (z < 0) throw new IllegalArgumentException();
        if (item == null) x++;
        switch (x & 3) {
            case 0: return x + y;
            case 1: return x - y;
            case 2: return 0;
            default: return (long) z;
        }
    }

    public static void main(String[] args) {
        int[] ints = {0, 1, -1, Integer.MAX_VALUE, Integer.MIN_VALUE + 1};
        long[] longs = {Integer.MAX_VALUE, Long.MIN_VALUE, -1};
        double[] reals = {0.0, -0.0, 0 / 0.0, 1 / 0.0};
        for (int i = 0; i < 3000; i++) mix(classify(ints[i % 5], longs[i % 3], reals[i % 4], ints));
        System.out.println("##DIFFTEST-CHECKSUM## BranchProfile " + sum);
    }
}
