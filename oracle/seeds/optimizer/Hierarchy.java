/** Virtual calls that have one target among the loaded classes, for several receivers and for null. */
public class Hierarchy {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    abstract static class Account {
        long balance = Long.MAX_VALUE - 1000;

        long deposit(int amount) { return balance += amount; }
        abstract int fee();
        int rank() { return 0; }
    }

    static class Plain extends Account {
        int fee() { return 3; }
    }

    static class Joint extends Plain {
        int rank() { return 1; }
    }

    interface Meter { int read(int x); }

    static class OnlyMeter implements Meter {
        public int read(int x) { return x >> 1; }
    }

    static long use(Account account, Meter meter, int x) {
        return account.fee() + account.deposit(x) + account.rank() + meter.read(-x);
    }

    public static void main(String[] args) {
        Account[] accounts = {new Plain(), new Joint()};
        Meter meter = new OnlyMeter();
        for (int i = 0; i < 3000; i++) {
            try {
                mix(use(i % 101 == 100 ? null : accounts[i % 2], i % 103 == 102 ? null : meter, i));
            } catch (NullPointerException e) {
                mix(accounts[i % 2].balance);
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## Hierarchy " + sum);
    }
}
