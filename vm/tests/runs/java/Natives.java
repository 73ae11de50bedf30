/** Prints what the natives return or throw at their edges. */
public class Natives {
    interface Action { Object run() throws Exception; }

    static void show(Action action) {
        try {
            System.out.println(action.run());
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    static void copy(Object from, int start, Object to, int at, int length) {
        show(() -> {
            System.arraycopy(from, start, to, at, length);
            return java.util.Arrays.deepToString(new Object[] {to});
        });
    }

    @SuppressWarnings("deprecation")
    static void construct(Class<?> type) { show(() -> type.newInstance().getClass()); }

    public static void main(String[] args) {
        int[] ints = {1, 2, 3, 4};
        String[] strings = new String[3];
        copy(ints, 0, ints, 1, 3);
        copy(ints, 4, ints, 4, 0);
        copy(null, 0, "", 0, 0);
        copy("", 0, ints, 0, 0);
        copy(ints, 0, "", 0, 0);
        copy(ints, -1, new long[1], 0, 0);
        copy(ints, 0, strings, 0, 0);
        copy(strings, 0, new boolean[0], 0, 0);
        copy(new byte[1], 0, new boolean[1], 0, 1);
        copy(ints, -1, ints, -2, -3);
        copy(strings, 0, strings, -2, -3);
        copy(ints, 9, ints, 0, -3);
        copy(ints, Integer.MAX_VALUE, ints, 0, 2);
        copy(strings, 0, strings, 2, 2);
        copy(new Integer[] {1}, 0, strings, 0, 1);
        copy(new Object[] {"a", 2, "c"}, 0, strings, 0, 3);
        copy(strings, 0, new Object[3], 0, 3);
        construct(Natives.class);
        construct(Runnable.class);
        construct(Number.class);
        construct(Private.class);
        show(() -> new Natives().clone());
        show(() -> ints.clone()[3]);
        show(() -> new int[0][-1]);
        show(() -> (String) (Object) new Natives[0]);
        show(() -> ((Object[]) strings)[0] = ints);
        show(() -> new String("same").intern() == "same" && Natives.class.getName() == "Natives");
        show(() -> int[][].class.getComponentType() + " " + Runnable.class.getSuperclass() + " " + void.class);
        show(() -> Math.pow(1, Double.NaN) + " " + Math.pow(-1, Double.NEGATIVE_INFINITY) + " " + Math.pow(Double.NaN, 0));
        show(() -> Math.IEEEremainder(5, 2) + " " + Math.fma(2f, 3f, 1f) + " " + Double.parseDouble("-1.5e-7"));
        show(() -> Float.floatToIntBits(Float.intBitsToFloat(0xffc00001)) + " " + "\ud800 hash".hashCode());
        show(() -> "an unpaired \ud800");
        show(() -> {
            Object object = new Object();
            int before = object.hashCode();
            System.gc();
            return before == System.identityHashCode(object) && System.identityHashCode(null) == 0;
        });
    }
}

class Private { private Private() {} }
