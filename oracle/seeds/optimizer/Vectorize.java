/** Array loops and reductions at every length around the vector widths, with overlaps that forbid vectors. */
public class Vectorize {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static void add(int[] to, int[] a, int[] b, int count) {
        for (int i = 0; i < count; i++) to[i] = a[i] * b[i] + (a[i] >> 3);
    }

    static void carried(int[] to, int[] from, int distance, int count) {
        for (int i = 0; i < count; i++) to[i + distance] = from[i] + 7;
    }

    static void narrow(byte[] bytes, int count) {
        for (int i = 0; i < count; i++) bytes[i] = (byte) ((bytes[i] >>> 1) + 93);
    }

    static void wide(long[] longs, long key, int count) {
        for (int i = 0; i < count; i++) longs[i] = (longs[i] ^ key) + key;
    }

    static void scale(float[] to, float[] from, float factor, int count) {
        for (int i = 0; i < count; i++) to[i] = from[i] * factor + from[i];
    }

    static int total(int[] cells, int count) {
        int total = Integer.MAX_VALUE;
        for (int i = 0; i < count; i++) total += cells[i];
        return total;
    }

    /** Float addition does not reassociate, so this reduction has to keep its order. */
    static float ordered(float[] cells, int count) {
        float total = 0;
        for (int i = 0; i < count; i++) total += cells[i];
        return total;
    }

    public static void main(String[] args) {
        int[] a = new int[48], b = new int[48];
        byte[] bytes = new byte[48];
        long[] longs = new long[48];
        float[] floats = new float[48], scaled = new float[48];
        for (int i = 0; i < 48; i++) {
            a[i] = b[i] = bytes[i] = (byte) (i * 37);
            floats[i] = i % 5 == 0 ? (i % 2 - 0.5f) * 1e9f : i / 3f;
        }
        for (int i = 0; i < 600; i++) {
            int count = i % 37, probe = i * 7 % 48;
            add(i % 2 == 0 ? a : b, a, b, count);
            carried(a, i % 3 == 0 ? b : a, i % 11, count);
            narrow(bytes, count);
            wide(longs, i * 0x123456789L, count);
            scale(scaled, floats, i % 4 - 1, count);
            mix(total(a, count + 1) + a[probe] + b[count] + bytes[probe] + longs[probe]);
            mix(Float.floatToIntBits(ordered(scaled, count)) + Float.floatToIntBits(scaled[probe]));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Vectorize " + sum);
    }
}
