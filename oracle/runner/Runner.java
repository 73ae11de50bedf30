package jitfuzz;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Runs one program after another in a single JVM, each in a class loader of its own.
 *
 * <p>A message is a count of parts, then each part's length and bytes. A request holds the main class's name, then a
 * name and a class file for each class. An answer holds the exit code, stdout and stderr. The oracle starts the JVM
 * with its own output turned away from stdout, which carries the answers.
 *
 * <p>The oracle embeds the compiled class, so this file must stay one class. Run ./build after changing it.
 */
public final class Runner extends ClassLoader implements Runnable {
    private static final BlockingQueue<byte[][]> REQUESTS = new LinkedBlockingQueue<>();

    private final Map<String, byte[]> classes = new HashMap<>();

    private Runner() {
        super(null);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        DataOutputStream answers =
                new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        Thread reader = new Thread(new Runner());
        reader.setDaemon(true);
        reader.start();
        // The first message is empty, and says that the JVM has started.
        answer(answers);
        while (true) {
            answer(answers, new Runner().execute(REQUESTS.take()));
        }
    }

    /** Reads requests on a thread of its own, so that the JVM ends with the oracle even while a program hangs. */
    @Override
    public void run() {
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        try {
            while (true) {
                byte[][] parts = new byte[in.readInt()][];
                for (int i = 0; i < parts.length; i++) {
                    parts[i] = new byte[in.readInt()];
                    in.readFully(parts[i]);
                }
                REQUESTS.add(parts);
            }
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static void answer(DataOutputStream out, byte[]... parts) throws IOException {
        out.writeInt(parts.length);
        for (byte[] part : parts) {
            out.writeInt(part.length);
            out.write(part);
        }
        out.flush();
    }

    private byte[][] execute(byte[][] request) throws IOException {
        for (int i = 1; i < request.length; i += 2) {
            classes.put(binaryName(request[i]), request[i + 1]);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        PrintStream diagnostics = System.err;
        System.setOut(new PrintStream(out, true, "UTF-8"));
        System.setErr(new PrintStream(err, true, "UTF-8"));
        byte exitCode = 0;
        try {
            Method main = loadClass(binaryName(request[0])).getMethod("main", String[].class);
            // The launcher does not ask for a public class either.
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
        } catch (ReflectiveOperationException | LinkageError thrown) {
            System.err.print("Exception in thread \"main\" ");
            (thrown instanceof InvocationTargetException ? thrown.getCause() : thrown).printStackTrace();
            exitCode = 1;
        } finally {
            System.setErr(diagnostics);
        }
        return new byte[][] {{exitCode}, out.toByteArray(), err.toByteArray()};
    }

    private static String binaryName(byte[] internalName) {
        return new String(internalName, StandardCharsets.UTF_8).replace('/', '.');
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classes.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
