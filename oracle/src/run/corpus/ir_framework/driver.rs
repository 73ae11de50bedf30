//! The Java source that does the framework's work: it calls each test with its arguments, often enough to compile it.

use super::methods::Method;

/// More than any mode's threshold for a method without loops.
const CALLS: u32 = 120;

/// The classes of the framework that a test's own code uses, with what it can have of them here.
pub(super) const STAND_INS: &str = "
class AbstractInfo {
    private static final java.util.Random RANDOM = new java.util.Random(1);
    boolean warms;
    public static java.util.Random getRandom() { return RANDOM; }
    public boolean isWarmUp() { return warms; }
}
class RunInfo extends AbstractInfo {
    RunInfo(boolean warms) { this.warms = warms; }
}
class TestInfo extends AbstractInfo {}
class SetupInfo {
    private final int call;
    SetupInfo(int call) { this.call = call; }
    public int invocationCounter() { return call; }
}
";

/// A `main` on one line, for a class that has `all` these methods.
pub(super) fn main(class: &str, called: &[&Method<'_>], all: &[Method<'_>]) -> String {
    let calls = called.iter().map(|method| calls(method, all));
    let calls = calls.collect::<String>();
    let instance = match calls.contains("it$.") {
        true => format!("{class} it$ = new {class}();"),
        false => String::new(),
    };
    format!("public static void main(String[] arguments$) throws Throwable {{ {instance} {calls}}}")
}

fn call(method: &Method<'_>, arguments: impl Iterator<Item = String>) -> String {
    let receiver = if method.is_static { "" } else { "it$." };
    let arguments = Vec::from_iter(arguments).join(", ");
    format!("{receiver}{}({arguments})", method.name)
}

/// A call of a method whose parameters are what the framework tells of the run, or else the test's result.
fn informed_call(method: &Method<'_>, result: &str) -> String {
    let argument = |parameter: &String| match &**parameter {
        // Its tests check their results only after the warm-up, and a loop that is cut short must get there.
        "RunInfo" => "new RunInfo(call$ < 2)".into(),
        "TestInfo" => "new TestInfo()".into(),
        "SetupInfo" => "new SetupInfo(call$)".into(),
        _ => result.into(),
    };
    call(method, method.parameters.iter().map(argument))
}

/// The loop for one `@Run` or `@Test`.
fn calls(method: &Method<'_>, all: &[Method<'_>]) -> String {
    let is_once = method.words_of("Run").any(|it| it == "STANDALONE");
    let (first, end) = if is_once { (2, 3) } else { (0, CALLS) };
    let body = match method.has("Run") {
        true => informed_call(method, ""),
        false => checked_call(method, all),
    };
    format!("for (int call$ = {first}; call$ < {end}; call$++) {{ {body}; }} ")
}

/// A call of a `@Test`, with its `@Setup` before it and its `@Check` after it.
fn checked_call(test: &Method<'_>, all: &[Method<'_>]) -> String {
    let setup = test.strings_of("Arguments").next();
    let setup = all.iter().find(|it| Some(it.name) == setup);
    let is_kind = |word: &&str| {
        word.chars()
            .all(|it| matches!(it, 'A'..='Z' | '0'..='9' | '_'))
    };
    let mut kinds = test.words_of("Arguments").filter(is_kind);
    let argument = |(position, parameter): (usize, &String)| match setup {
        Some(_) => format!("({parameter}) values$[{position}]"),
        None => value(kinds.next().unwrap_or_default(), parameter),
    };
    let mut text = call(test, test.parameters.iter().enumerate().map(argument));
    let is_for_it = |it: &&Method<'_>| it.strings_of("Check").any(|name| name == test.name);
    if let Some(check) = all.iter().find(is_for_it) {
        text = match check.parameters.iter().any(|it| it != "TestInfo") {
            true => informed_call(check, &text),
            false => format!("{text}; {}", informed_call(check, "")),
        };
    }
    match setup.map(|it| informed_call(it, "")) {
        Some(setup) if test.parameters.is_empty() => format!("{setup}; {text}"),
        Some(setup) => format!("Object[] values$ = {setup}; {text}"),
        None => text,
    }
}

/// What a constant of the framework's `Argument` stands for.
fn value(kind: &str, parameter: &str) -> String {
    const RANDOM: &str = "AbstractInfo.getRandom()";
    let boxed = match parameter {
        "boolean" => {
            return match kind {
                "TRUE" => "true".into(),
                "BOOLEAN_TOGGLE_FIRST_TRUE" => "call$ % 2 == 0".into(),
                "BOOLEAN_TOGGLE_FIRST_FALSE" => "call$ % 2 != 0".into(),
                "RANDOM_EACH" => format!("{RANDOM}.nextBoolean()"),
                _ => "false".into(),
            };
        }
        "byte" => "Byte",
        "short" => "Short",
        "char" => "Character",
        "int" => "Integer",
        "long" => "Long",
        "float" => "Float",
        "double" => "Double",
        _ => return format!("new {parameter}()"),
    };
    let draw = match parameter {
        "float" | "double" => "nextDouble()",
        _ => "nextLong()",
    };
    match kind {
        "NUMBER_42" => format!("({parameter}) 42"),
        "NUMBER_MINUS_42" => format!("({parameter}) -42"),
        "MIN" | "MAX" => format!("{boxed}.{kind}_VALUE"),
        "RANDOM_EACH" => format!("({parameter}) {RANDOM}.{draw}"),
        "RANDOM_ONCE" => format!("({parameter}) new java.util.Random(1).{draw}"),
        _ => format!("({parameter}) 0"),
    }
}
