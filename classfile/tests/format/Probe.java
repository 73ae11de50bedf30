import java.io.*;
import java.net.URI;
import java.nio.file.*;
import java.util.HashMap;
import java.util.Map;

/** The JDK's side of the tests. A class travels as its name, its length and its bytes. */
public class Probe {
    static final class Loader extends ClassLoader {
        final Map<String, byte[]> classes;
        final String name;
        final byte[] bytes;

        Loader(Map<String, byte[]> classes, String name, byte[] bytes) {
            super(null);
            this.classes = classes;
            this.name = name;
            this.bytes = bytes;
        }

        protected Class<?> findClass(String wanted) throws ClassNotFoundException {
            byte[] found = wanted.equals(name) ? bytes : classes.get(wanted);
            if (found == null) throw new ClassNotFoundException(wanted);
            return defineClass(wanted, found, 0, found.length);
        }
    }

    /** Writes every class of java.base. */
    static void dump(DataOutputStream out) throws IOException {
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        for (Path file : Files.walk(root).filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
            byte[] bytes = Files.readAllBytes(file);
            out.writeUTF(root.relativize(file).toString().replaceFirst("\\.class$", ""));
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    /** Links every class of java.base that the running JVM has, and writes a line for each that it refuses. */
    static void link(PrintStream out) throws IOException, ClassNotFoundException {
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        for (Path file : Files.walk(root).filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
            String name = root.relativize(file).toString().replaceFirst("\\.class$", "").replace('/', '.');
            if (name.equals("module-info")) continue;
            try {
                Class.forName(name, false, null).getDeclaredFields();
            } catch (LinkageError e) {
                out.println(name + ": " + e);
            }
        }
    }

    /** Reads a count and so many classes to link against, then links each further class in a loader of its own. */
    static void judge(DataInputStream in, PrintStream out) throws IOException, ClassNotFoundException {
        Map<String, byte[]> classes = new HashMap<>();
        for (int left = in.readInt(); in.available() > 0; left--) {
            String name = in.readUTF().replace('/', '.');
            byte[] bytes = in.readNBytes(in.readInt());
            if (left > 0) {
                classes.put(name, bytes);
                continue;
            }
            try {
                // This links the class, and so verifies it, but runs none of its code.
                new Loader(classes, name, bytes).loadClass(name).getDeclaredFields();
                out.println("ok");
            } catch (LinkageError e) {
                out.println(e.toString().lines().findFirst().get());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        try (OutputStream out = new BufferedOutputStream(new FileOutputStream(args[1]))) {
            if (args[0].equals("dump")) dump(new DataOutputStream(out));
            else if (args[0].equals("link")) link(new PrintStream(out, true, "UTF-8"));
            else judge(new DataInputStream(new BufferedInputStream(System.in)), new PrintStream(out, false, "UTF-8"));
        }
    }
}
