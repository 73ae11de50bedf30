/** Near twins, which the optimizer must describe differently. */
public class Decided {
    static int divideInt(int x) { return x / 8; }

    static long divideLong(long x) { return x / 8; }

    static void add(int[] a) { for (int i = 0; i < a.length; i++) a[i] += 3; }

    static void stride(int[] a) { for (int i = 0; i < a.length; i += 2) a[i] += 3; }

    static void count(int[] a) { for (int i = 0; i < a.length; i++) a[i] += i; }

    public static void main(String[] args) {
        int[] a = new int[(int) divideLong(divideInt(4000))];
        add(a);
        stride(a);
        count(a);
    }
}
