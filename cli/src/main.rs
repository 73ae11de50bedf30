//! The `jitfuzz` command: it parses flags, calls the oracle and prints. Only here is the environment read.

mod commands;
mod console;
mod findings;
mod judging;
mod lanes;
mod other_jdks;
mod progress;
mod seed_range;

use std::env;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::{Worker, serve_worker};

use commands::{
    explore, file_issues, fuzz_jit, gate, gen_opcodes, gen_seeds, hunt, known, listings, matrix,
    min, promote, reach, replay, run, sweep,
};
use console::{Status, warn};

/// The compilers allocate so often that the system's allocator would take a tenth of their time.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A differential fuzzer for JVM JIT compilers.
#[derive(Parser)]
#[command(
    name = "jitfuzz",
    version,
    after_help = "Exit codes: 0 clean, 1 findings, 2 wrong usage, 3 could not start, or proved nothing."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Hunt(hunt::HuntCommand),
    Run(run::Run),
    Sweep(sweep::Sweep),
    FuzzJit(fuzz_jit::FuzzJit),
    Explore(explore::Explore),
    FileIssues(file_issues::FileIssues),
    Replay(replay::Replay),
    Min(min::Min),
    Known(known::Known),
    Promote(promote::Promote),
    PathGate(gate::PathGate),
    Gate(gate::Gate),
    GenOpcodes(gen_opcodes::GenOpcodes),
    GenSeeds(gen_seeds::GenSeeds),
    Matrix(matrix::MatrixCommand),
    Reach(reach::ReachCommand),
    /// List the modes, with the knobs or flags that each sets
    #[command(after_help = "Example: jitfuzz modes | grep osr")]
    Modes(listings::Modes),
    /// List the knobs
    #[command(after_help = "Example: jitfuzz knobs | grep DEOPT")]
    Knobs,
    /// List the planted bugs of this build
    #[command(after_help = "Example: cargo run --features planted-bugs -- plants")]
    Plants(listings::Format),
    /// Print the script that completes this command in a shell
    #[command(after_help = "Example: source <(jitfuzz completions bash)")]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    #[command(name = Worker::ARGUMENT, hide = true)]
    Worker {
        /// Send what the compilers did with each result
        #[arg(long)]
        features: bool,
    },
}

fn main() -> ExitCode {
    let result = match Cli::parse_from(run::with_long_flags(env::args_os())).command {
        Command::Hunt(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Sweep(command) => command.execute(),
        Command::FuzzJit(command) => command.execute(),
        Command::Explore(command) => command.execute(),
        Command::FileIssues(command) => command.execute(),
        Command::Replay(command) => command.execute(),
        Command::Min(command) => command.execute(),
        Command::Known(command) => command.execute(),
        Command::Promote(command) => command.execute(),
        Command::PathGate(command) => command.execute(),
        Command::Gate(command) => command.execute(),
        Command::GenOpcodes(command) => command.execute(),
        Command::GenSeeds(command) => command.execute(),
        Command::Matrix(command) => command.execute(),
        Command::Reach(command) => command.execute(),
        Command::Modes(command) => command.execute(),
        Command::Knobs => Ok(listings::knobs()),
        Command::Plants(format) => Ok(listings::plants(&format)),
        Command::Completions { shell } => Ok(listings::completions(shell, Cli::command())),
        Command::Worker { features } => serve_worker(features).map(|()| Status::Clean),
    };
    let status = result.unwrap_or_else(|error: Error| {
        warn(format_args!("error: {error}"));
        match error {
            Error::Interrupted => Status::Interrupted,
            _ if error.is_usage() => Status::Usage,
            _ => Status::CouldNotStart,
        }
    });
    jitfuzz_oracle::private::remove_scratch();
    status.into()
}
