/** Uses classes that the tests change after it is compiled. */
public class Stale {
    interface Greeter {
        default int greet() {
            return this instanceof Greeter ? 1 : 2;
        }

        static int call(Greeter greeter) {
            return greeter.greet();
        }
    }

    static class Member implements Greeter {}

    static class Stranger implements Greeter {}

    interface Action {
        void run();
    }

    static class Deep extends ArithmeticException {}

    static int zero;

    public static void main(String[] args) {
        int count = 0;
        switch (args[0]) {
            case "stranger" -> {
                for (int i = 0; i < 20; i++) count += Greeter.call(new Member()) + Greeter.call(new Stranger());
            }
            case "lambda" -> {
                for (int i = 0; i < 31000; i++) {
                    try {
                        Action action = () -> {};
                    } catch (BootstrapMethodError error) {
                        count++;
                    }
                }
            }
            default -> count = divide(args);
        }
        System.out.println(count);
    }

    static int divide(Object unrelated) {
        if (zero != 0 && unrelated instanceof Deep) return 0;
        try {
            return 1 / zero;
        } catch (RuntimeException exception) {
            return 7;
        }
    }
}
