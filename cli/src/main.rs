//! The `jitfuzz` command: it parses flags, calls the oracle and prints. Only here is the environment read.

mod commands;
mod console;
mod judging;

use std::env;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use jitfuzz_oracle::{Error, Worker, serve_worker};

use commands::{fuzz_jit, gate, gen_opcodes, gen_seeds, listings, matrix, min, promote, replay, run};
use console::{Status, warn};

/// A differential fuzzer for JVM JIT compilers.
#[derive(Parser)]
#[command(name = "jitfuzz", version, after_help = "Exit codes: 0 clean, 1 findings, 2 wrong usage, 3 could not start.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    FuzzJit(fuzz_jit::FuzzJit),
    Replay(replay::Replay),
    Min(min::Min),
    Promote(promote::Promote),
    PathGate(gate::PathGate),
    Gate(gate::Gate),
    GenOpcodes(gen_opcodes::GenOpcodes),
    GenSeeds(gen_seeds::GenSeeds),
    Matrix(matrix::MatrixCommand),
    /// List the modes, with the knobs that each sets
    Modes,
    /// List the knobs
    Knobs,
    /// List the planted bugs of this build
    Plants,
    #[command(name = Worker::ARGUMENT, hide = true)]
    Worker,
}

fn main() -> ExitCode {
    let result = match Cli::parse_from(run::with_long_flags(env::args_os())).command {
        Command::Run(command) => command.execute(),
        Command::FuzzJit(command) => command.execute(),
        Command::Replay(command) => command.execute(),
        Command::Min(command) => command.execute(),
        Command::Promote(command) => command.execute(),
        Command::PathGate(command) => command.execute(),
        Command::Gate(command) => command.execute(),
        Command::GenOpcodes(command) => command.execute(),
        Command::GenSeeds(command) => command.execute(),
        Command::Matrix(command) => command.execute(),
        Command::Modes => Ok(listings::modes()),
        Command::Knobs => Ok(listings::knobs()),
        Command::Plants => Ok(listings::plants()),
        Command::Worker => serve_worker().map(|()| Status::Clean),
    };
    let status = result.unwrap_or_else(|error: Error| {
        warn(format_args!("error: {error}"));
        match error {
            Error::Interrupted => Status::Interrupted,
            _ if error.is_usage() => Status::Usage,
            _ => Status::CouldNotStart,
        }
    });
    status.into()
}
