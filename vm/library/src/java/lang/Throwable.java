package java.lang;

import java.io.PrintStream;
import java.util.Arrays;

/** The VM makes these without a constructor, so every field's zero value has to be a sound state. */
public class Throwable implements java.io.Serializable {
    private String detailMessage;
    private Throwable cause;
    private Object backtrace;
    private boolean causeGiven;
    private boolean suppressionDisabled;
    private Throwable[] suppressed;
    private StackTraceElement[] replacedTrace;

    public Throwable() { fillInStackTrace(); }

    public Throwable(String message) {
        fillInStackTrace();
        detailMessage = message;
    }

    public Throwable(Throwable cause) { this(cause == null ? null : cause.toString(), cause); }
    public Throwable(String message, Throwable cause) { this(message, cause, true, true); }

    protected Throwable(String message, Throwable cause, boolean suppression, boolean trace) {
        if (trace) fillInStackTrace();
        detailMessage = message;
        this.cause = cause;
        causeGiven = true;
        suppressionDisabled = !suppression;
    }

    public native Throwable fillInStackTrace();
    private static native int depth(Object backtrace);
    private static native String frameText(Object backtrace, int frame, int part);
    private static native int frameLine(Object backtrace, int frame);

    public String getMessage() { return detailMessage; }
    public String getLocalizedMessage() { return getMessage(); }
    public Throwable getCause() { return cause; }
    public final Throwable[] getSuppressed() { return suppressed == null ? new Throwable[0] : suppressed.clone(); }
    public void setStackTrace(StackTraceElement[] trace) { replacedTrace = trace.clone(); }
    public StackTraceElement[] getStackTrace() { return trace(); }
    public void printStackTrace() { printStackTrace(System.err); }
    public void printStackTrace(PrintStream out) { print(out, "", "", new StackTraceElement[0], new Throwable[0]); }

    public String toString() {
        String message = getLocalizedMessage();
        return message == null ? getClass().getName() : getClass().getName() + ": " + message;
    }

    public Throwable initCause(Throwable cause) {
        if (causeGiven || this.cause != null) {
            throw new IllegalStateException("Can't overwrite cause with " + (cause == null ? "a null" : cause), this);
        }
        if (cause == this) throw new IllegalArgumentException("Self-causation not permitted", this);
        this.cause = cause;
        causeGiven = true;
        return this;
    }

    public final void addSuppressed(Throwable other) {
        if (other == this) throw new IllegalArgumentException("Self-suppression not permitted", other);
        if (other == null) throw new NullPointerException("Cannot suppress a null exception.");
        if (!suppressionDisabled) suppressed = other.appendedTo(getSuppressed());
    }

    static void reportUncaught(Throwable thrown) {
        System.err.print("Exception in thread \"main\" ");
        thrown.printStackTrace(System.err);
    }

    private Throwable[] appendedTo(Throwable[] others) {
        Throwable[] all = Arrays.copyOf(others, others.length + 1);
        all[others.length] = this;
        return all;
    }

    private StackTraceElement[] trace() {
        if (replacedTrace != null) return replacedTrace.clone();
        StackTraceElement[] trace = new StackTraceElement[backtrace == null ? 0 : depth(backtrace)];
        for (int i = 0; i < trace.length; i++) {
            trace[i] = new StackTraceElement(frameText(backtrace, i, 0), frameText(backtrace, i, 1),
                frameText(backtrace, i, 2), frameLine(backtrace, i));
        }
        return trace;
    }

    /** Prints this, what it suppressed and its causes. Gives all the throwables shown so far. */
    private Throwable[] print(PrintStream out, String indent, String title, StackTraceElement[] outer,
            Throwable[] shown) {
        for (Throwable earlier : shown) {
            if (earlier != this) continue;
            out.println(indent + title + "[CIRCULAR REFERENCE: " + this + "]");
            return shown;
        }
        shown = appendedTo(shown);
        StackTraceElement[] trace = trace();
        int own = trace.length;
        for (int i = outer.length; own > 0 && i > 0 && trace[own - 1].equals(outer[i - 1]); i--) own--;
        out.println(indent + title + this);
        for (int i = 0; i < own; i++) out.println(indent + "\tat " + trace[i]);
        if (own < trace.length) out.println(indent + "\t... " + (trace.length - own) + " more");
        for (Throwable other : getSuppressed()) shown = other.print(out, indent + "\t", "Suppressed: ", trace, shown);
        Throwable reason = getCause();
        return reason == null ? shown : reason.print(out, indent, "Caused by: ", trace, shown);
    }
}
