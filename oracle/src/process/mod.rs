//! The outside world: child processes, threads, files, and commands for a user to paste.

mod capture;
mod family;
pub(crate) mod files;
mod jdk;
mod parallel;
mod path_list;
mod server;
mod shell;
mod stop;

pub(crate) use capture::{capture, capture_unless};
pub(crate) use files::scratch_folder;
pub use jdk::Jdk;
pub(crate) use jdk::{release_of, tool};
pub(crate) use parallel::in_order;
pub(crate) use path_list::path_list;
pub(crate) use server::{Message, Server, class_parts, read_messages, write_message};
pub(crate) use shell::{Launch, ShellCommand};
pub(crate) use stop::Stop;
