package java.lang;

public final class Boolean implements java.io.Serializable, Comparable<Boolean> {
    public static final Boolean TRUE = new Boolean(true), FALSE = new Boolean(false);
    public static final Class<Boolean> TYPE = Class.primitive('Z');

    private final boolean value;

    public Boolean(boolean value) { this.value = value; }

    public static Boolean valueOf(boolean value) { return value ? TRUE : FALSE; }
    public static Boolean valueOf(String text) { return valueOf(parseBoolean(text)); }
    public static boolean parseBoolean(String text) { return "true".equalsIgnoreCase(text); }
    public static String toString(boolean value) { return String.valueOf(value); }
    public static int hashCode(boolean value) { return value ? 1231 : 1237; }
    public static int compare(boolean a, boolean b) { return (a ? 1 : 0) - (b ? 1 : 0); }
    public static boolean logicalAnd(boolean a, boolean b) { return a && b; }
    public static boolean logicalOr(boolean a, boolean b) { return a || b; }
    public static boolean logicalXor(boolean a, boolean b) { return a != b; }

    public boolean booleanValue() { return value; }
    public String toString() { return toString(value); }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Boolean other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Boolean && ((Boolean) other).value == value; }
}
