/** Dies in a class initializer, under a lambda, after some frames that the optimizer inlines. */
public class Uncaught {
    static class Table { static int first = read(new int[0]); }

    static int read(int[] cells) { return cells[0]; }

    static int step(int i) { return i < 299 ? i : Table.first; }

    public static void main(String[] args) {
        Runnable loop = () -> { for (int i = 0; i < 300; i++) step(i); };
        try {
            loop.run();
        } finally {
            System.out.println("unwound");
        }
    }
}
