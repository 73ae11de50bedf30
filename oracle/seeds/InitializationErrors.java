/** A static initializer that throws: the first use, every later use, subclasses, and errors that pass unwrapped. */
public class InitializationErrors {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int zero, attempts;

    static class Broken {
        static int value = ++attempts / zero;

        static int get() { return value; }
    }

    static class Heir extends Broken { static int own = ++attempts; }

    static class Fatal {
        static long value;

        static {
            if (zero == 0) throw new AssertionError("fatal " + ++attempts);
        }
    }

    static long use(int which) {
        return switch (which) {
            case 1 -> Broken.get();
            case 2 -> Heir.own;
            case 3 -> Fatal.value = 4;
            case 4 -> new Broken().hashCode();
            default -> attempts;
        };
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3000; i++) {
            try {
                mix(use(i < 2000 ? 0 : i % 5));
            } catch (ExceptionInInitializerError e) {
                System.out.println(i + " " + e + " from " + e.getCause());
            } catch (NoClassDefFoundError | AssertionError e) {
                if (i < 2010) System.out.println(i + " " + e);
                mix(e.getMessage().hashCode());
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## InitializationErrors " + sum);
    }
}
