/** The generated methods of records, and a sealed tree that is taken apart by patterns. */
public class Records {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    sealed interface Term permits Literal, Sum, Negation {}
    record Literal(long value) implements Term {}
    record Sum(Term left, Term right) implements Term {}
    record Negation(Term inner) implements Term {}
    record Empty() {}

    record Everything(boolean z, byte b, char c, short s, int i, long l, float f, double d, String text) {
        Everything {
            if (i < 0) throw new IllegalArgumentException("negative " + i);
        }
    }

    static Term grow(int seed, int depth) {
        if (depth == 0) return new Literal(seed % 3);
        Term inner = grow(seed / 2, depth - 1);
        return seed % 3 == 0 ? new Negation(inner) : new Sum(inner, grow(seed / 5, depth - 1));
    }

    static long evaluate(Term term) {
        if (term instanceof Sum both) return evaluate(both.left()) + evaluate(both.right());
        return term instanceof Negation negation ? -evaluate(negation.inner()) : ((Literal) term).value();
    }

    static Everything of(int i, double real) {
        return new Everything(i > 2, (byte) -i, (char) ('A' + i), (short) i, i, -i, (float) real, real,
            i == 1 ? null : "t");
    }

    public static void main(String[] args) {
        double[] reals = {0.0, -0.0, 0 / 0.0, 1.25};
        for (int i = 0; i < 700; i++) {
            Term term = grow(i, 3);
            mix(evaluate(term) + term.hashCode() + (term.equals(grow(i + i % 2, 3)) ? 1 : 0));
            try {
                Everything one = of(i % 5, reals[i % 4]);
                mix(one.hashCode() + (one.equals(of(i % 7 - 1, reals[i / 4 % 4])) ? 1 : 0)
                    + (one.equals(term) ? 2 : 0));
            } catch (IllegalArgumentException e) {
                mix(e.getMessage().length());
            }
        }
        System.out.println(grow(10, 2) + " " + of(1, -0.0) + " " + new Empty() + new Empty().equals(null));
        System.out.println("##DIFFTEST-CHECKSUM## Records " + sum);
    }
}
