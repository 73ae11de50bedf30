package java.lang;

/** Whatever is exact is plain Java, which the compilers' intrinsics are checked against. */
public class Math {
    public static final double E = 2.718281828459045, PI = 3.141592653589793;

    Math() {}

    public static native double sqrt(double x);
    public static native double cbrt(double x);
    public static native double sin(double x);
    public static native double cos(double x);
    public static native double tan(double x);
    public static native double asin(double x);
    public static native double acos(double x);
    public static native double atan(double x);
    public static native double sinh(double x);
    public static native double cosh(double x);
    public static native double tanh(double x);
    public static native double exp(double x);
    public static native double expm1(double x);
    public static native double log(double x);
    public static native double log10(double x);
    public static native double log1p(double x);
    public static native double atan2(double y, double x);
    public static native double pow(double x, double y);
    public static native double hypot(double x, double y);
    public static native double IEEEremainder(double x, double y);
    public static native double fma(double a, double b, double c);
    public static native float fma(float a, float b, float c);

    public static int min(int a, int b) { return a < b ? a : b; }
    public static int max(int a, int b) { return a > b ? a : b; }
    public static int abs(int a) { return a < 0 ? -a : a; }
    public static long min(long a, long b) { return a < b ? a : b; }
    public static long max(long a, long b) { return a > b ? a : b; }
    public static long abs(long a) { return a < 0 ? -a : a; }

    // Between two zeros, a sum is -0.0 only if both are. With a NaN, it is NaN.
    public static float min(float a, float b) { return a < b ? a : b < a ? b : a == b && a != 0 ? a : -(-a - b); }
    public static float max(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0 ? a : a + b; }
    public static float abs(float a) { return Float.intBitsToFloat(Float.floatToIntBits(a) & Integer.MAX_VALUE); }
    public static double min(double a, double b) { return a < b ? a : b < a ? b : a == b && a != 0 ? a : -(-a - b); }
    public static double max(double a, double b) { return a > b ? a : b > a ? b : a == b && a != 0 ? a : a + b; }

    public static double abs(double a) {
        return Double.longBitsToDouble(Double.doubleToLongBits(a) & Long.MAX_VALUE);
    }

    public static float signum(float a) { return a > 0 ? 1 : a < 0 ? -1 : a; }
    public static double signum(double a) { return a > 0 ? 1 : a < 0 ? -1 : a; }
    public static float copySign(float a, float sign) { return Float.floatToRawIntBits(sign) < 0 ? -abs(a) : abs(a); }

    public static double copySign(double a, double sign) {
        return Double.doubleToRawLongBits(sign) < 0 ? -abs(a) : abs(a);
    }

    public static double toRadians(double degrees) { return degrees * 0.017453292519943295; }
    public static double toDegrees(double radians) { return radians * 57.29577951308232; }
    public static double random() { return new java.util.Random().nextDouble(); }

    /** From 2^52 on every double is an integer, so adding that much rounds the fraction away. */
    public static double rint(double a) { return abs(a) < 0x1p52 ? copySign(abs(a) + 0x1p52 - 0x1p52, a) : a; }
    public static double floor(double a) { return rint(a) > a ? rint(a) - 1 : rint(a); }
    public static double ceil(double a) { return -floor(-a); }
    public static long round(double a) { return a - floor(a) >= 0.5 ? (long) floor(a) + 1 : (long) floor(a); }
    public static int round(float a) { return (int) (double) round((double) a); }

    public static int getExponent(float a) { return (Float.floatToIntBits(a) >> 23 & 0xff) - 127; }
    public static int getExponent(double a) { return (int) (Double.doubleToLongBits(a) >> 52 & 0x7ff) - 1023; }
    public static float nextDown(float a) { return -nextUp(-a); }
    public static double nextDown(double a) { return -nextUp(-a); }

    public static float nextUp(float a) {
        if (!(a < Float.POSITIVE_INFINITY)) return a;
        return Float.intBitsToFloat(Float.floatToRawIntBits(a + 0f) + (a < 0 ? -1 : 1));
    }

    public static double nextUp(double a) {
        if (!(a < Double.POSITIVE_INFINITY)) return a;
        return Double.longBitsToDouble(Double.doubleToRawLongBits(a + 0.0) + (a < 0 ? -1 : 1));
    }

    public static float ulp(float a) {
        a = abs(a);
        return a < Float.MAX_VALUE ? nextUp(a) - a : a == Float.MAX_VALUE ? 0x1p104f : a;
    }

    public static double ulp(double a) {
        a = abs(a);
        return a < Double.MAX_VALUE ? nextUp(a) - a : a == Double.MAX_VALUE ? 0x1p971 : a;
    }

    public static int floorDiv(int a, int b) { return a % b != 0 && (a ^ b) < 0 ? a / b - 1 : a / b; }
    public static long floorDiv(long a, long b) { return a % b != 0 && (a ^ b) < 0 ? a / b - 1 : a / b; }
    public static long floorDiv(long a, int b) { return floorDiv(a, (long) b); }
    public static int floorMod(int a, int b) { return a - floorDiv(a, b) * b; }
    public static long floorMod(long a, long b) { return a - floorDiv(a, b) * b; }
    public static int floorMod(long a, int b) { return (int) floorMod(a, (long) b); }
    public static int ceilDiv(int a, int b) { return a % b != 0 && (a ^ b) >= 0 ? a / b + 1 : a / b; }
    public static long ceilDiv(long a, long b) { return a % b != 0 && (a ^ b) >= 0 ? a / b + 1 : a / b; }

    public static int addExact(int a, int b) { return toIntExact((long) a + b); }
    public static int subtractExact(int a, int b) { return toIntExact((long) a - b); }
    public static int multiplyExact(int a, int b) { return toIntExact((long) a * b); }
    public static int incrementExact(int a) { return addExact(a, 1); }
    public static int decrementExact(int a) { return addExact(a, -1); }
    public static int negateExact(int a) { return subtractExact(0, a); }
    public static long addExact(long a, long b) { return exact(a + b, a + b < a == b < 0); }
    public static long subtractExact(long a, long b) { return exact(a - b, a - b > a == b < 0); }
    public static long multiplyExact(long a, long b) { return exact(a * b, multiplyHigh(a, b) == a * b >> 63); }
    public static long multiplyExact(long a, int b) { return multiplyExact(a, (long) b); }
    public static long incrementExact(long a) { return addExact(a, 1); }
    public static long decrementExact(long a) { return addExact(a, -1); }
    public static long negateExact(long a) { return subtractExact(0, a); }
    public static long multiplyFull(int a, int b) { return (long) a * b; }

    public static long multiplyHigh(long a, long b) {
        return unsignedMultiplyHigh(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0);
    }

    public static long unsignedMultiplyHigh(long a, long b) {
        long aLow = a & 0xffffffffL, aHigh = a >>> 32, bLow = b & 0xffffffffL, bHigh = b >>> 32;
        long middle = (aLow * bLow >>> 32) + (aLow * bHigh & 0xffffffffL) + (aHigh * bLow & 0xffffffffL);
        return aHigh * bHigh + (aLow * bHigh >>> 32) + (aHigh * bLow >>> 32) + (middle >>> 32);
    }

    public static int absExact(int a) {
        if (a != Integer.MIN_VALUE) return abs(a);
        throw new ArithmeticException("Overflow to represent absolute value of Integer.MIN_VALUE");
    }

    public static long absExact(long a) {
        if (a != Long.MIN_VALUE) return abs(a);
        throw new ArithmeticException("Overflow to represent absolute value of Long.MIN_VALUE");
    }

    public static int toIntExact(long value) {
        if ((int) value != value) throw new ArithmeticException("integer overflow");
        return (int) value;
    }

    private static long exact(long value, boolean fits) {
        if (!fits) throw new ArithmeticException("long overflow");
        return value;
    }
}
