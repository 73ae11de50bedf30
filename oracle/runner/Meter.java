package jitfuzz;

/**
 * Counts the back edges of a program on a JVM that has no fuel. The oracle puts a call of {@link #tick} before each,
 * and replaces the limit in the constant pool.
 *
 * <p>It prints a mark on stderr for each unit of back edges, and another if the program goes past the limit.
 */
public final class Meter {
    private static final long LIMIT = 0x7777777777777777L;
    private static final int UNIT = 4096;

    private static long count;

    public static void tick() {
        if (++count > LIMIT) {
            if (count - 1 == LIMIT) {
                System.err.print('\2');
            }
            throw new Error();
        }
        if ((count & (UNIT - 1)) == 0) {
            System.err.print('\1');
        }
    }
}
