//! The flags that a fuzz input has drawn, by name. They stand before its program, and an empty line ends them:
//!
//! ```text
//! jitfuzz flags 1
//! c2-profile -XX:+UseG1GC -XX:UseAVX=2
//! calls 64
//!
//! ```
//!
//! So an input keeps its flags whatever a later release draws. One without them draws from the first tables.

use std::fmt;

const HEADING: &str = "jitfuzz flags 1";

const CALLS: &str = "calls";
const MOST_CALLS: u32 = 100_000;

/// It displays as the start of an input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct InputFlags {
    /// The modes to run in, each with its flags.
    pub(crate) modes: Vec<(String, Vec<String>)>,
    /// How often a generated program calls its test at least.
    pub(crate) calls: Option<u32>,
}

/// A corpus may come from anywhere, so an input holds only switches and numbers, and no command or file name.
fn is_plain(flag: &str) -> bool {
    let is_word = |word: &str| word.bytes().all(|it| it.is_ascii_alphanumeric());
    let property = flag
        .strip_prefix("-D")
        .map(|it| it.trim_start_matches("jdk."));
    if let Some((name, value)) = property.and_then(|it| it.strip_prefix("graal.")?.split_once('='))
    {
        let is_switch = ["true", "false"].contains(&value)
            || (name, value) == ("CompilerConfiguration", "economy");
        // Graal sends its graphs to a port, and writes them to files.
        let writes = ["File", "Dump", "Print", "Save"]
            .iter()
            .any(|it| name.contains(it));
        let is_number = !name.contains("Path") && value.parse::<u64>().is_ok();
        return is_word(name) && !writes && (is_switch || is_number);
    }
    flag.strip_prefix("-XX:")
        .is_some_and(|flag| match flag.split_once('=') {
            Some((name, value)) => {
                is_word(name)
                    && value.parse::<u64>().is_ok()
                    && !name.starts_with("On")
                    && !name.contains("File")
            }
            None => flag.strip_prefix(['+', '-']).is_some_and(is_word),
        })
}

impl InputFlags {
    /// The most bytes that they take.
    pub(crate) const ROOM: usize = 1536;

    /// The flags of an input, and the rest of it. The error names the line that is wrong.
    pub(crate) fn split(input: &[u8]) -> Result<(Self, &[u8]), String> {
        let mut flags = Self::default();
        let mut lines = input.split_inclusive(|&byte| byte == b'\n');
        let mut length = 0;
        let mut next = || {
            let line = lines.next()?;
            length += line.len();
            Some(String::from_utf8_lossy(line))
        };
        if next().is_none_or(|it| it.trim_start_matches('\u{feff}').trim_end() != HEADING) {
            return Ok((flags, input));
        }
        for number in 2.. {
            let line = next().ok_or("no empty line ends its flags")?;
            let mut words = line.split_whitespace().map(String::from);
            let Some(mode) = words.next() else { break };
            let of_mode = Vec::from_iter(words);
            if mode == CALLS {
                let calls = of_mode
                    .join(" ")
                    .parse()
                    .ok()
                    .filter(|&it| it <= MOST_CALLS);
                let problem = || format!("line {number}: expected 0 to {MOST_CALLS} calls");
                flags.calls = Some(calls.ok_or_else(problem)?);
                continue;
            }
            if let Some(odd) = of_mode.iter().find(|it| !is_plain(it)) {
                return Err(format!(
                    "line {number}: `{odd}` is no switch or number of the JVM"
                ));
            }
            flags.modes.push((mode, of_mode));
        }
        Ok((flags, &input[length..]))
    }

    /// The same for a fuzzer, to which any bytes are a program.
    pub(crate) fn of(input: &[u8]) -> (Self, &[u8]) {
        Self::split(input).unwrap_or((Self::default(), input))
    }

    pub(crate) fn of_mode(&self, name: &str) -> Option<&[String]> {
        let found = self.modes.iter().find(|(mode, _)| mode == name);
        found.map(|(_, flags)| &flags[..])
    }

    /// The input of a program under these flags.
    pub(crate) fn before(&self, program: &[u8]) -> Vec<u8> {
        [self.to_string().as_bytes(), program].concat()
    }
}

impl fmt::Display for InputFlags {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::default() {
            return Ok(());
        }
        writeln!(out, "{HEADING}")?;
        for (mode, flags) in &self.modes {
            writeln!(out, "{mode} {}", flags.join(" "))?;
        }
        if let Some(calls) = self.calls {
            writeln!(out, "{CALLS} {calls}")?;
        }
        writeln!(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_read_back_as_editors_save_them_and_any_other_input_has_none() {
        let own = ["-XX:+UseG1GC", "-XX:UseAVX=2", "-Dgraal.PeelALot=true"].map(String::from);
        let flags = InputFlags {
            modes: vec![("c2".into(), own.into()), ("c1".into(), Vec::new())],
            calls: Some(64),
        };
        let input = flags.before(b"\n\xff");
        assert_eq!(
            InputFlags::split(&input),
            Ok((flags.clone(), &b"\n\xff"[..]))
        );
        let saved = format!("\u{feff}{}rest", flags.to_string().replace('\n', "\r\n"));
        assert_eq!(
            InputFlags::split(saved.as_bytes()),
            Ok((flags, &b"rest"[..]))
        );
        assert_eq!(
            InputFlags::split(b"jit\n\n"),
            Ok((InputFlags::default(), &b"jit\n\n"[..]))
        );
    }

    #[test]
    fn an_input_cannot_name_a_command_or_a_file() {
        for flag in [
            "-XX:OnError=reboot",
            "-XX:ErrorFile=7",
            "-javaagent:a.jar",
            "@more",
            "-Dgraal.LogFile=7",
            "-Dgraal.CachePath=7",
            "-Djdk.graal.CrashAt=t",
        ] {
            let input = format!("{HEADING}\nc2 {flag}\n\n");
            assert!(
                InputFlags::split(input.as_bytes())
                    .unwrap_err()
                    .contains(flag)
            );
        }
        for rest in ["c2", "calls 4294967295\n\n", "calls\n\n"] {
            assert!(InputFlags::split(format!("{HEADING}\n{rest}").as_bytes()).is_err());
        }
    }
}
