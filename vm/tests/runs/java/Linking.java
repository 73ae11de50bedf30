/** The test changes the nested classes after compiling, and deletes one, so that nothing here links. */
public class Linking {
    static class Provider {
        int gone, moved;
        static void gone() {}
        static void hidden() {}
    }

    static class Partial implements Runnable { public void run() {} }

    static class Stranger implements Runnable { public void run() {} }

    static class Hollow {}

    static class Deleted {}

    static class Broken { static int one() { return 1; } }

    static class Fails { static int value = 1 / "".length(); }

    static native void unbound();

    static Object attempt(int which, Object nothing) {
        switch (which) {
            case 0: return new Provider().gone;
            case 1: return ((Provider) nothing).moved;
            case 2: Provider.gone(); break;
            case 3: Provider.hidden(); break;
            case 4: run(new Partial()); break;
            case 5: run(new Stranger()); break;
            case 6: return new Hollow();
            case 7: return new Deleted[1];
            case 8: return nothing instanceof Deleted;
            case 9: return (Deleted) nothing;
            case 10: return (Object) "" instanceof Deleted;
            case 11: return Broken.one();
            case 12: return Fails.value;
            default: unbound();
        }
        return "linked";
    }

    static void run(Runnable runnable) { runnable.run(); }

    public static void main(String[] args) {
        for (int i = 0; i < 42; i++) {
            try {
                System.out.println(attempt(i % 14, null));
            } catch (LinkageError e) {
                System.out.println(i % 14 + " " + e.getClass().getName());
            }
        }
    }
}
