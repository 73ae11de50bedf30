/** Switches on types, strings, boxes and enums, with null, and with guards that restart the search. */
public class PatternSwitches {
    sealed interface Shape permits Circle, Square, Corner {}
    record Circle(int radius) implements Shape {}
    record Square(long side) implements Shape {}
    enum Corner implements Shape { NEAR, FAR { public String toString() { return "far"; } }, LOST }

    static String byType(Object item) {
        return switch (item) {
            case null -> "null";
            case Circle circle when circle.radius() > 1 -> "large " + circle;
            case Shape shape -> "shape " + shape;
            case int[] cells when cells.length > 0 -> "cells";
            case CharSequence text -> "text " + text;
            default -> item.getClass().getName();
        };
    }

    static int byText(String text) {
        return switch (text) {
            case "one" -> 1;
            case String other when other.isEmpty() -> 2;
            case String other -> 3;
        };
    }

    static int byLetter(Character letter) {
        return switch (letter) {
            case 'a' -> 1;
            case Character other when other > 'x' -> 2;
            default -> 3;
        };
    }

    static int byNumber(Integer number) {
        return switch (number) {
            case -100000, 7 -> 1;
            case Integer other -> other;
        };
    }

    static int byConstant(Corner corner) {
        return switch (corner) {
            case FAR -> 1;
            case Corner other when other.ordinal() == 0 -> 2;
            case Corner other -> 3;
        };
    }

    public static void main(String[] args) {
        Object[] items = {null, new Circle(1), new Circle(2), new Square(3), Corner.FAR, new int[0], new int[1], "a", 1};
        for (Object item : items) System.out.println(byType(item));
        for (String text : new String[] {"one", "", "two"}) System.out.println(byText(text));
        for (char letter : "abz".toCharArray()) System.out.println(byLetter(letter));
        for (int number : new int[] {-100000, 7, 8}) System.out.println(byNumber(number));
        for (Corner corner : Corner.values()) System.out.println(byConstant(corner));
    }
}
