import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the classes that each line of a file names, as "folder class", each in a loader of its own. */
public class RunAll {
    public static void main(String[] args) throws Exception {
        Path list = Path.of(args[0]);
        for (String line : Files.readAllLines(list)) {
            String[] words = line.split(" ");
            URL[] path = {list.resolveSibling(words[0]).toUri().toURL()};
            System.err.println(line);
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                // Looking a method up links its class, and so verifies it.
                var main = loader.loadClass(words[1]).getMethod("main", String[].class);
                for (String file : list.resolveSibling(words[0]).toFile().list((folder, name) -> name.startsWith(words[1] + "$"))) {
                    loader.loadClass(file.replace(".class", "")).getMethods();
                }
                if (!Boolean.getBoolean("verify")) {
                    main.invoke(null, (Object) new String[0]);
                }
            }
            System.out.println("--");
        }
    }
}
