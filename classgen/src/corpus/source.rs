//! The Java source that every recipe shares, around the parts that are its own.

use super::{CALLS, Recipe, TRIPS};
use crate::number::Num;

/// What one opcode puts into the shared source.
pub(super) struct Parts {
    /// The type of `x` and `y`, which run through every pair of eight edge values.
    edges: Num,
    /// Statements for the loop. They also see its counter `i`, and `last`, which is true on its last trip.
    body: String,
    members: String,
    /// Declarations before the loop.
    locals: String,
    /// Leading parameters of the loop's method, each with its argument.
    parameters: Vec<(String, &'static str)>,
    /// The method's result type and what it returns after an exception.
    result: Option<(&'static str, &'static str)>,
}

impl Parts {
    pub(super) fn new(edges: Num, body: impl Into<String>) -> Self {
        let (members, locals) = Default::default();
        Self {
            edges,
            body: body.into(),
            members,
            locals,
            parameters: Vec::new(),
            result: None,
        }
    }

    /// Adds statements to the end of the loop.
    pub(super) fn then(self, statements: &str) -> Self {
        Self {
            body: self.body + statements,
            ..self
        }
    }

    pub(super) fn members(self, members: impl Into<String>) -> Self {
        Self {
            members: members.into(),
            ..self
        }
    }

    pub(super) fn locals(self, locals: impl Into<String>) -> Self {
        Self {
            locals: locals.into(),
            ..self
        }
    }

    /// Puts a parameter `v` of this type in the given slot.
    pub(super) fn v_in_slot(self, slot: u8, ty: &str, argument: &'static str) -> Self {
        let padding = (0..slot).map(|index| (format!("int pad{index}"), "0"));
        Self {
            parameters: padding.chain([(format!("{ty} v"), argument)]).collect(),
            ..self
        }
    }

    pub(super) fn returning(self, ty: &'static str, fallback: &'static str) -> Self {
        Self {
            result: Some((ty, fallback)),
            ..self
        }
    }

    pub(super) fn source(&self, recipe: &Recipe) -> String {
        let class = recipe.class_name();
        let checksum = recipe.checksum_name();
        let ty = self.edges.name();
        let edges = self.edges.select([
            "0, 1, -1, 33, -129, 65541, Integer.MIN_VALUE, Integer.MAX_VALUE",
            "0, 1, -1, 65, -129, 0x123456789L, Long.MIN_VALUE, Long.MAX_VALUE",
            "0f, -0f, 1.5f, -7.25f, 3e19f, Float.MIN_VALUE, Float.NEGATIVE_INFINITY, Float.NaN",
            "0d, -0d, 1.5, -7.25, 3e19, Double.MIN_VALUE, Double.NEGATIVE_INFINITY, Double.NaN",
        ]);
        let parameters: String = self
            .parameters
            .iter()
            .map(|(parameter, _)| format!("{parameter}, "))
            .collect();
        let arguments: String = self
            .parameters
            .iter()
            .map(|(_, argument)| format!("{argument}, "))
            .collect();
        let run = format!("run({arguments}{TRIPS} + args.length)");
        let (result, fallback, call) = match self.result {
            Some((ty, fallback)) => (
                ty,
                indented(&format!("return {fallback};"), 2),
                format!("mix({run})"),
            ),
            None => ("void", String::new(), run),
        };
        let members = indented(&self.members, 1);
        let locals = indented(&self.locals, 2);
        let body = indented(&self.body, 4);
        let members = members.replace("Self", &class);
        let locals = locals.replace("Self", &class);
        let body = body.replace("Self", &class);
        format!(
            r###"/** Runs `{opcode}` in a loop inside a try. Written by `jitfuzz gen-opcodes`. */
public class {class} {{
    static final {ty}[] EDGES = {{{edges}}};
    static long hash = 0xcbf29ce484222325L;
    static int step;
{members}
    static {result} run({parameters}int trips) {{
{locals}        try {{
            for (int i = 0; i < trips; i++, step++) {{
                {ty} x = EDGES[step & 7], y = EDGES[step >> 3 & 7];
                boolean last = i == trips - 1;
{body}            }}
        }} catch (RuntimeException e) {{
            mix(e.getClass().getName().hashCode());
        }}
{fallback}    }}

    static void mix(long value) {{
        for (int shift = 0; shift < 64; shift += 8) {{
            hash = (hash ^ value >>> shift & 0xff) * 0x100000001b3L;
        }}
    }}

    static void mix(float value) {{
        mix(Float.floatToIntBits(value));
    }}

    static void mix(double value) {{
        mix(Double.doubleToLongBits(value));
    }}

    static void mix(int[] array) {{
        mix(array == null ? -1 : array.length);
    }}

    public static void main(String[] args) {{
        for (int call = 0; call < {CALLS}; call++) {{
            {call};
        }}
        System.out.print("##DIFFTEST-CHECKSUM## {checksum} ");
        System.out.println(Long.toHexString(hash));
    }}
}}
"###,
            opcode = recipe.opcode,
        )
    }
}

fn indented(text: &str, depth: usize) -> String {
    text.lines()
        .map(|line| format!("{}{line}\n", "    ".repeat(depth)))
        .collect()
}
