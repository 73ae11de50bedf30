package jitfuzz;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/**
 * Hands out the class files of the JDK that it runs on.
 *
 * <p>A message is a count of parts, then each part's length and bytes. A request has one part, the internal name of a
 * class. The answer has its class file, or no part if there is none.
 *
 * <p>The oracle embeds the compiled class, so this file must stay one class. Run ./build after changing it.
 */
public final class Library {
    public static void main(String[] unused) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out));
        // The first message is empty, and says that the JVM has started.
        out.writeInt(0);
        while (true) {
            out.flush();
            in.readInt();
            byte[] name = new byte[in.readInt()];
            in.readFully(name);
            try (InputStream file = ClassLoader.getSystemResourceAsStream(new String(name, StandardCharsets.UTF_8) + ".class")) {
                out.writeInt(file == null ? 0 : 1);
                if (file != null) {
                    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                    byte[] buffer = new byte[8192];
                    for (int count; (count = file.read(buffer)) > 0; ) bytes.write(buffer, 0, count);
                    out.writeInt(bytes.size());
                    bytes.writeTo(out);
                }
            }
        }
    }
}
