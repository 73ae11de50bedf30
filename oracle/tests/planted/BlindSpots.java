// One program for each plant of the kind "blind spots", named after it. None looks at a stack trace or a monitor.

class RebuildForgetsFieldRoots {
    static final class Box { int[] held; }

    static int[] shared = new int[1];

    static void touch(int[] real, boolean rare) {
        Box box = new Box();
        box.held = real;
        // The profile never sees this branch, so the Box is rebuilt here.
        if (rare) box.held[0]++;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 40; i++) touch(shared, i == 39);
        System.out.println(shared[0]);
    }
}

class LockKeptAfterThrow {
    interface Divider { int divide(int x); }

    static class Locked implements Divider {
        public synchronized int divide(int x) { return 10 / x; }
    }

    // An interface call is not inlined under main's handler.
    static Divider shared = new Locked();

    public static void main(String[] args) {
        try { shared.divide(args.length); } catch (ArithmeticException e) { System.out.println("caught"); }
    }
}

class LremCannotThrow {
    static long remainder(long x, long y) {
        try { return x % y; } catch (ArithmeticException e) { return -1; }
    }

    public static void main(String[] args) {
        System.out.println(remainder(7, args.length));
    }
}

class StoreCheckAnyArray {
    static Object[] strings = new String[1], objects = {new Object()};

    public static void main(String[] args) {
        try { strings[0] = objects[0]; } catch (ArrayStoreException e) { System.out.println("refused"); }
    }
}

class TraceOmitsCallers {
    static int divide(int x) { return 10 / x; }

    public static void main(String[] args) {
        try { divide(args.length); } catch (ArithmeticException e) { System.out.println("caught"); }
    }
}

class InterfacesDisjoint {
    interface I {}

    interface J {}

    static class Both implements I, J {}

    static Object[] objects = {new Both(), "neither"};

    public static void main(String[] args) {
        for (Object o : objects) System.out.println(o instanceof I && o instanceof J);
    }
}

class RunningInitializerIsDone {
    static class Limits {
        static int most = 3;

        static {
            int sum = 0;
            for (int i = 0; i < 40; i++) sum += most();
            if (sum > 0) throw new IllegalStateException();
        }
    }

    static int most() { return Limits.most; }

    public static void main(String[] args) {
        for (int i = 0; i < 2; i++) {
            try { System.out.println(i == 0 ? Limits.most : most()); } catch (LinkageError e) { System.out.println("failed"); }
        }
    }
}

class NotEqualEndsLoop {
    static int last(int[] values, int start, int end) {
        int count = 0;
        for (int i = start; i != end; i++) {
            // Without its bounds check the loop would run on for long.
            if (values[i] + count++ > 100) break;
        }
        return count;
    }

    public static void main(String[] args) {
        int[] values = new int[8];
        for (int i = 0; i < 40; i++) {
            try { System.out.println(last(values, i == 39 ? 6 : 0, 4)); } catch (IndexOutOfBoundsException e) { System.out.println("past"); }
        }
    }
}

class VectorDropsInnerOffset {
    static void shift(int[] to, int[] from, int gap) {
        for (int i = 0; i < 48; i++) to[i] = from[i + 2 + gap];
    }

    public static void main(String[] args) {
        int[] to = new int[48], from = new int[60];
        for (int i = 0; i < from.length; i++) from[i] = i;
        shift(to, from, args.length + 1);
        System.out.println(to[20]);
    }
}
