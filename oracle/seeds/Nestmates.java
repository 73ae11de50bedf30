/** Private members reached across a nest, and the fields that inner classes capture. */
public class Nestmates {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    private static long opened;
    private int secret = 17;

    private Nestmates() {}

    private int reveal(int key) { return secret = secret * 31 + key; }

    private static class Vault {
        private double gold = 0.5;

        private Vault(int key) { opened += key; }

        private int code() { return 1; }
    }

    private static class Annex extends Vault {
        private Annex() { super(2); }

        private int code() { return 2 + super.code(); }
    }

    private class Clerk {
        private class Junior {
            private int fetch(int key) { return reveal(key) + visits++; }
        }

        private short visits = 32000;
    }

    abstract static class Eager {
        final long seen = peek();

        abstract long peek();
    }

    static long capture(long wide, byte narrow) {
        return new Eager() {
            long late = 5;

            long peek() { return wide + narrow + late; }
        }.seen;
    }

    public static void main(String[] args) {
        Clerk.Junior junior = new Nestmates().new Clerk().new Junior();
        Annex annex = new Annex();
        for (int i = 0; i < 4000; i++) {
            Vault vault = i % 3 == 0 ? annex : new Vault(i);
            vault.gold += i;
            mix(junior.fetch(i) + vault.code() + annex.code() + (long) vault.gold);
            mix(capture(opened, (byte) i));
        }
        System.out.println(junior.getClass().getName() + " " + junior.getClass().getSimpleName());
        System.out.println("##DIFFTEST-CHECKSUM## Nestmates " + sum);
    }
}
