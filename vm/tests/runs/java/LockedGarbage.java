/** Locks twenty objects that soon die. The test takes the unlocking out. */
public class LockedGarbage {
    static Object last;

    public static void main(String[] args) {
        for (int i = 0; i < 20; i++) {
            synchronized (new Object()) { last = new int[i]; }
        }
    }
}
