import java.io.Serializable;

/** instanceof, casts and array stores between deep classes, interfaces and arrays of several dimensions. */
public class TypeChecks {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    interface Red {}
    interface Dark extends Red {}
    static class A {}
    static class B extends A implements Red {}
    static class C extends B {}
    static class D extends C {}
    static class E extends D {}
    static class F extends E {}
    static class G extends F {}
    static class H extends G implements Dark {}
    static class I extends H {}
    static final class J extends I {}

    static int classify(Object o) {
        return (o instanceof A ? 1 : 0) | (o instanceof I ? 2 : 0) | (o instanceof J ? 4 : 0)
            | (o instanceof Red ? 8 : 0) | (o instanceof Dark ? 16 : 0) | (o instanceof Object[] ? 32 : 0)
            | (o instanceof Red[] ? 64 : 0) | (o instanceof A[][] ? 128 : 0) | (o instanceof int[] ? 256 : 0)
            | (o instanceof Cloneable ? 512 : 0) | (o instanceof Serializable[] ? 1024 : 0);
    }

    public static void main(String[] args) {
        Object[] values = {
            new B(), new A(), new H(), new J(), null, "text", new int[0], new int[1][1], new H[0], new Dark[0],
            new C[1][1], new Object[0], new byte[0],
        };
        Object[][] shelves = {new Object[1], new Red[1], new I[1], new Red[1][], new Cloneable[1], new int[1][],
            new A[1]};
        for (Object value : values) System.out.println(classify(value));
        for (int i = 0; i < 3000; i++) {
            Object value = values[i < 1500 ? 0 : i % values.length];
            Object[] shelf = shelves[i % (i < 1500 ? 2 : shelves.length)];
            mix(classify(value) + (shelf.getClass().getComponentType().isInstance(value) ? 1 << 20 : 0));
            try {
                shelf[0] = value;
                mix((Red) value == null ? 1 : 2);
            } catch (ArrayStoreException e) {
                mix(e.getMessage().hashCode());
            } catch (ClassCastException e) {
                mix(3);
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## TypeChecks " + sum);
    }
}
