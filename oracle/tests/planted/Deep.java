// One program for each plant of the kind "deep", named after it.

class ReductionsShareIdentity {
    static int t(int[] a) {
        int all = -1, sum = 0;
        for (int i = 0; i < a.length; i++) {
            a[i] = 7;
            all &= a[i];
            sum += a[i];
        }
        return all * 1000 + sum;
    }

    public static void main(String[] args) {
        System.out.println(t(new int[64 + args.length]));
    }
}

class VectorMinuendSwapped {
    static short[] numbers = new short[64];

    static void t(short[] a, short[] b, int k) {
        for (int i = 0; i < a.length; i++) a[i] = (short) (k - (a[i] ^ b[i]));
    }

    public static void main(String[] args) {
        t(numbers, new short[64], 100 + args.length);
        System.out.println(numbers[10]);
    }
}

class UnrollOverrunsDownward {
    static int t(int n, int least) {
        int hash = 0;
        for (int i = n; i >= least; i -= 3) hash = hash * 31 + i;
        return hash;
    }

    public static void main(String[] args) {
        for (int n = 20; n < 32; n++) System.out.println(t(n, args.length));
    }
}

class UnrollStaleMerge {
    static int last;

    static long t(int n) {
        long sum = 0;
        for (int i = n; i > 0; i -= 2) {
            if (i % 3 != 0) {
                sum += i;
                last = i;
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        System.out.println(t(40 + args.length));
    }
}

class RebuildLosesInlinedLock {
    int count;

    synchronized int add(int x) {
        // The profile never sees this branch, so the frames are rebuilt here.
        if (x == 39) count++;
        return count + x;
    }

    static int t(int x) { return new RebuildLosesInlinedLock().add(x); }

    public static void main(String[] args) {
        for (int i = 0; i < 40; i++) System.out.println(t(i));
    }
}

class RebuildTruncatesWideField {
    int small;
    long wide;

    long read(int x) {
        // The profile never sees this branch, so the frames are rebuilt here.
        if (x == 39) small++;
        return small + wide;
    }

    static long t(int x) {
        RebuildTruncatesWideField it = new RebuildTruncatesWideField();
        it.small = x;
        it.wide = -x;
        return it.read(x);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 40; i++) System.out.println(t(i));
    }
}

class InlineSkipsFinally {
    static int calls;

    static int divide(int x) {
        try { return 10 / x; } finally { calls++; }
    }

    static synchronized int locked(int x) { return divide(x); }

    public static void main(String[] args) {
        try { locked(args.length); } catch (ArithmeticException e) { System.out.println(calls); }
    }
}

class StrengthWideNeighbour {
    static long t(long x) { return x % (1 - (1L << 50)); }

    public static void main(String[] args) {
        System.out.println(t(0x1234_5678_9abc_def0L + args.length));
    }
}

class AlgebraLongConstantsWrap {
    static long number = 3;

    public static void main(String[] args) {
        System.out.println(number - 2_000_000_000 - 1_000_000_000);
    }
}

class SelectsOfTwoTypesSwapped {
    static float t(long x, long y, float i, float j) {
        if (x < y) {
            x = 5;
            i = j;
        }
        return x + i;
    }

    public static void main(String[] args) {
        for (int n = 0; n < 4; n++) System.out.println(t(n, 2, 100, 2000));
    }
}

class LoadsForwardCharSigned {
    static int calls;

    static int t(char[] a, int x) {
        a[1] = (char) (x >> 1);
        if (x % 2 == 0) calls++;
        return a[1];
    }

    public static void main(String[] args) {
        for (int x = -2; x < 0; x++) System.out.println(t(new char[20], x));
    }
}

class OsrOddDoubleInTry {
    static synchronized double t(int n) {
        double sum = 1.5;
        try {
            for (int i = 0; i < n; i++) sum += 100 / n;
        } catch (ArithmeticException e) {
            return 0;
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int n = 5; n < 9; n++) System.out.println(t(n));
    }
}
