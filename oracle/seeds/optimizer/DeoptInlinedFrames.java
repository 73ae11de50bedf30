/** A guard fails three inlined calls deep. Each frame has wide locals, a stack and work left to do. */
public class DeoptInlinedFrames {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int effects;

    static final class Box {
        final long value;

        Box(long value, int x) { this.value = value + (x == 3600 ? effects : 1); }
    }

    static double inner(int x, float f) {
        effects++;
        if (x == 3000) return f * 1e10;
        return f + 100 / (x - 4200);
    }

    static long middle(long wide, int x, String text) {
        long kept = wide * 7;
        return kept + (long) (0.5 * x + inner(x, x / 4f)) + text.length() + new Box(kept, x).value;
    }

    static long outer(int x) {
        double real = x * 1.5;
        try {
            return x + 3 * middle(0x100000000L + x, x, "text") + (long) real;
        } catch (ArithmeticException e) {
            for (StackTraceElement frame : e.getStackTrace()) System.out.println(frame);
            return (long) -real;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 4300; i++) mix(outer(i) + effects);
        System.out.println("##DIFFTEST-CHECKSUM## DeoptInlinedFrames " + sum);
    }
}
