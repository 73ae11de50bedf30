package java.io;

public class PrintStream {
    private final int descriptor;

    public PrintStream(int descriptor) { this.descriptor = descriptor; }

    public native void print(String value);
    public native void print(int value);
    public native void print(long value);
    public native void println();
    public native void println(String value);
    public native void println(int value);
    public native void println(long value);

    public void print(boolean value) { print(String.valueOf(value)); }
    public void print(char value) { print(String.valueOf(value)); }
    public void print(float value) { print(Float.toString(value)); }
    public void print(double value) { print(Double.toString(value)); }
    public void print(char[] value) { print(new String(value)); }
    public void print(Object value) { print(String.valueOf(value)); }
    public void println(boolean value) { println(String.valueOf(value)); }
    public void println(char value) { println(String.valueOf(value)); }
    public void println(float value) { println(Float.toString(value)); }
    public void println(double value) { println(Double.toString(value)); }
    public void println(char[] value) { println(new String(value)); }
    public void println(Object value) { println(String.valueOf(value)); }
    public void flush() {}
    public PrintStream printf(String format, Object... arguments) { return format(format, arguments); }

    public PrintStream format(String format, Object... arguments) {
        print(String.format(format, arguments));
        return this;
    }
}
