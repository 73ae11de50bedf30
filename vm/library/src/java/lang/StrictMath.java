package java.lang;

/** Calls resolve to the inherited statics. */
public final class StrictMath extends Math {
    private StrictMath() {}
}
