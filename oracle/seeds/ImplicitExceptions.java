/** Every exception that an instruction raises, after a tame warm-up, and which one wins when two apply. */
public class ImplicitExceptions {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    int field;

    static int progress;

    static long attempt(int kind, int[] ints, Object[] cells, Object item, ImplicitExceptions holder, int n) {
        progress = 1;
        switch (kind) {
            case 0: return ints[n] + ++progress;
            case 1: return ints[n] = 10 / (n + progress++);
            case 2: cells[n] = item; return ++progress;
            case 3: return ((String) item).length();
            case 4: return holder.field += ++progress;
            case 5: return new long[n].length;
            case 6: return new byte[0][n].length;
            case 7: return Long.MIN_VALUE % (n + 1) + Integer.MIN_VALUE / n;
            case 8: System.arraycopy(ints, n, ints, 0, 2); return ints[0];
            case 9: System.arraycopy(new Object[] {"kept", item}, 0, cells, 0, 2); return cells.length;
            default: throw holder == null ? null : new IllegalStateException();
        }
    }

    public static void main(String[] args) {
        int[] ints = {4, 5, 6};
        ImplicitExceptions holder = new ImplicitExceptions();
        int[] sizes = {-1, 0, 3, Integer.MIN_VALUE};
        for (int i = 0; i < 5000; i++) {
            boolean tame = i < 3000;
            Object[] cells = new String[2];
            try {
                mix(attempt(i % 11, tame || i % 3 != 0 ? ints : null, cells, tame || i % 5 < 2 ? "text" : ints,
                    tame || i % 7 < 3 ? holder : null, tame ? 1 : sizes[i % 4]));
            } catch (NullPointerException | ClassCastException e) {
                mix(e.getClass().getName().hashCode());
            } catch (RuntimeException e) {
                if (i >= 4900) System.out.println(i % 11 + " " + e);
                mix(e.getClass().getName().hashCode());
            }
            mix(progress + (cells[0] == null ? 0 : 10));
        }
        System.out.println("##DIFFTEST-CHECKSUM## ImplicitExceptions " + sum);
    }
}
