/** The sieve of Eratosthenes: strided stores to an array. */
public class Sieve {
    static long round(int limit) {
        boolean[] composite = new boolean[limit];
        for (int prime = 2; prime * prime < limit; prime++) {
            if (composite[prime]) continue;
            for (int multiple = prime * prime; multiple < limit; multiple += prime) composite[multiple] = true;
        }
        long total = 0;
        for (int n = 2; n < limit; n++) {
            if (!composite[n]) total += n;
        }
        return total;
    }

    public static void main(String[] args) { Timer.report(() -> round(300_000 + args.length)); }
}
