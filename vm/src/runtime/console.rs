//! Where a run's output and log go.

use super::{Flow, Runtime};
use crate::Ending;
use std::io::Write;

#[derive(Clone, Copy)]
pub enum Stream {
    Out,
    Err,
}

/// By default it keeps all that is written. Its arrays are indexed by [`Stream`].
#[derive(Default)]
pub struct Console {
    pub(super) kept: [Vec<u8>; 2],
    pub(super) log: String,
    streams: Option<[Box<dyn Write>; 2]>,
    written: u64,
}

impl Console {
    pub fn streaming(stdout: Box<dyn Write>, stderr: Box<dyn Write>) -> Self {
        Self {
            streams: Some([stdout, stderr]),
            ..Self::default()
        }
    }

    pub(super) fn is_streaming(&self) -> bool {
        self.streams.is_some()
    }

    /// Adds whole lines to the log. A log that cannot be written does not disturb the run.
    pub fn log(&mut self, lines: &str) {
        match &mut self.streams {
            Some([_, stderr]) => _ = stderr.write_all(lines.as_bytes()),
            None => self.log += lines,
        }
    }

    /// Whether all that was written has gone out.
    pub(super) fn flush(&mut self) -> bool {
        self.streams
            .iter_mut()
            .flatten()
            .all(|stream| stream.flush().is_ok())
    }
}

impl Runtime {
    pub fn print(&mut self, stream: Stream, text: &str) -> Flow {
        let console = &mut self.run.console;
        console.written += text.len() as u64;
        let sink: &mut dyn Write = match &mut console.streams {
            Some(streams) => &mut streams[stream as usize],
            None => &mut console.kept[stream as usize],
        };
        if console.written > self.options.max_output || sink.write_all(text.as_bytes()).is_err() {
            return Err(self.halt(Ending::OutputLimit));
        }
        Ok(())
    }
}
