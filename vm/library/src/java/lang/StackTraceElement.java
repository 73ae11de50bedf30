package java.lang;

import java.util.Objects;

public final class StackTraceElement implements java.io.Serializable {
    private final String className, methodName, fileName;
    private final int line;

    public StackTraceElement(String className, String methodName, String fileName, int line) {
        this.className = Objects.requireNonNull(className, "Declaring class is null");
        this.methodName = Objects.requireNonNull(methodName, "Method name is null");
        this.fileName = fileName;
        this.line = line;
    }

    public String getClassName() { return className; }
    public String getMethodName() { return methodName; }
    public String getFileName() { return fileName; }
    public int getLineNumber() { return line; }
    public boolean isNativeMethod() { return line == -2; }
    public int hashCode() { return Objects.hash(className, methodName, fileName, line); }

    public boolean equals(Object object) {
        if (!(object instanceof StackTraceElement)) return false;
        StackTraceElement other = (StackTraceElement) object;
        return line == other.line && className.equals(other.className) && methodName.equals(other.methodName)
            && Objects.equals(fileName, other.fileName);
    }

    /** The module's name marks the library's frames, as it does in the JDK's traces. */
    public String toString() {
        String place = isNativeMethod() ? "Native Method"
            : fileName == null ? "Unknown Source" : line < 0 ? fileName : fileName + ":" + line;
        return (className.startsWith("java.") ? "java.base/" : "") + className + "." + methodName + "(" + place + ")";
    }
}
