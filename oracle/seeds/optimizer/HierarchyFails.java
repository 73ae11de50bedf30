/** Methods have one target for a long warm-up. Then classes load that override them, between two calls. */
public class HierarchyFails {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static class Base {
        int value(int x) { return x + 1; }
    }

    static class Middle extends Base {}

    interface Source { int next(int x); }

    static class First implements Source {
        public int next(int x) { return x * 3; }
    }

    /** Only this class names the late ones, so that verifying the others does not load them. */
    static class Later {
        static Base base() {
            return new Middle() {
                int value(int x) { return -x; }
            };
        }

        static Source source() { return x -> x >> 1; }
    }

    static int use(Base base, Source source, int x) { return base.value(x) * 31 + source.next(x); }

    public static void main(String[] args) {
        Base[] bases = {new Base(), new Middle()};
        Source[] sources = {new First(), new First()};
        for (int i = 0; i < 4000; i++) {
            if (i == 3000) bases[1] = Later.base();
            if (i == 3500) sources[1] = Later.source();
            mix(use(bases[i % 2], sources[i % 2], i));
        }
        System.out.println("##DIFFTEST-CHECKSUM## HierarchyFails " + sum);
    }
}
