/** Which of several inherited interface methods runs: diamonds, re-abstraction, private and static methods. */
public class DefaultMethods {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    interface Top {
        default int value(int x) { return twist(x) + 1; }
        default int other(int x) { return value(x) * 2; }
        private int twist(int x) { return x ^ base(); }
        static int base() { return 0x55; }
    }

    interface Left extends Top {
        default int value(int x) { return Top.super.value(x) + 10; }
    }

    interface Right extends Top {}

    interface Rival {
        default int value(int x) { return -x; }
    }

    interface Again extends Left {
        int value(int x);
    }

    static class Plain implements Right {}
    static class Diamond implements Right, Left {}
    static class Refined extends Plain implements Left {}

    static class Base {
        public int value(int x) { return x << 3; }
    }

    static class ClassWins extends Base implements Again {}

    static class Chooser implements Left, Rival {
        public int value(int x) { return (x & 1) == 0 ? Left.super.value(x) : Rival.super.value(x); }
        public int hashCode() { return 77; }
    }

    public static void main(String[] args) {
        Top[] all = {new Plain(), new Diamond(), new Refined(), new ClassWins(), new Chooser(), (Again) x -> x * x};
        for (Top top : all) System.out.println(top.value(6) + " " + top.other(7));
        for (int i = 0; i < 6000; i++) {
            Top top = all[i < 2000 ? 0 : i % all.length];
            mix(top.other(i));
            if (top instanceof Plain plain) mix(plain.value(i));
            if (top instanceof Rival rival) mix(rival.value(i) + rival.hashCode());
        }
        System.out.println("##DIFFTEST-CHECKSUM## DefaultMethods " + sum);
    }
}
