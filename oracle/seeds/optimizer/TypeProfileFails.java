/** Call sites see one receiver for a long warm-up, and then its subclass, a stranger and null. */
public class TypeProfileFails {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    interface Scale { long apply(long x, double bias); }

    static class Twice implements Scale {
        public long apply(long x, double bias) { return 2 * x + (long) bias; }
    }

    static class Heir extends Twice {
        public long apply(long x, double bias) { return super.apply(x, bias) + 1; }
    }

    static class Stranger implements Scale {
        public long apply(long x, double bias) { return -x; }
    }

    static int effects;

    static long virtual(Twice scale, int x) { return x + scale.apply(++effects, 0.5 * x); }

    static long byInterface(Scale scale, int x) { return x + scale.apply(++effects, 0.5 * x); }

    static long untilNull(Scale scale, int x) {
        try {
            return scale.apply(++effects, x);
        } catch (NullPointerException e) {
            return effects;
        }
    }

    public static void main(String[] args) {
        Twice twice = new Twice(), heir = new Heir();
        Scale stranger = new Stranger();
        for (int i = 0; i < 4000; i++) {
            boolean odd = i >= 3000 && i % 3 == 0;
            mix(virtual(odd ? heir : twice, i));
            mix(byInterface(odd ? stranger : twice, i));
            mix(untilNull(odd ? null : twice, i));
        }
        System.out.println("##DIFFTEST-CHECKSUM## TypeProfileFails " + sum);
    }
}
