/** Call sites that each see one receiver, though other targets are loaded and in use. */
public class TypeProfile {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    interface Codec { int encode(int x); }

    static class Shift implements Codec {
        public int encode(int x) { return x << 31 | x >>> 1; }
    }

    static class Negate extends Shift {
        public int encode(int x) { return -super.encode(x); }
    }

    static class Halve implements Codec {
        public int encode(int x) { return x / 2; }
    }

    static int byInterface(Codec codec, int x) { return codec.encode(x) + 1; }

    static int byBase(Shift codec, int x) { return codec.encode(x) + 2; }

    static int byHeir(Shift codec, int x) { return codec.encode(x) + 3; }

    public static void main(String[] args) {
        int[] ints = {0, 1, -1, -7, Integer.MAX_VALUE, Integer.MIN_VALUE};
        Shift shift = new Shift(), negate = new Negate();
        Codec halve = new Halve();
        for (int i = 0; i < 3000; i++) {
            mix(byInterface(halve, ints[i % 6]));
            mix(byBase(shift, ints[i % 6]));
            mix(byHeir(negate, ints[i % 6]));
        }
        System.out.println("##DIFFTEST-CHECKSUM## TypeProfile " + sum);
    }
}
