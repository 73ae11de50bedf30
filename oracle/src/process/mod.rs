//! The outside world: child processes, threads, files, and commands for a user to paste.

mod capture;
mod confinement;
mod family;
pub(crate) mod files;
mod group;
mod jdk;
mod memory;
mod parallel;
mod path_list;
mod scratch;
mod server;
mod shell;
mod stop;

pub(crate) use capture::{capture, capture_unless, capture_watched, capture_with};
pub(crate) use confinement::{Rights, can_confine};
pub(crate) use family::{Watch, by_the_clock};
pub(crate) use group::Group;
pub use jdk::Jdk;
pub(crate) use jdk::{release_of, tool};
pub(crate) use memory::size;
pub(crate) use parallel::{in_order, lock, spread};
pub(crate) use path_list::path_list;
pub(crate) use scratch::scratch_folder;
pub use scratch::{remove_scratch, scratch_root};
pub(crate) use server::{Message, Server, class_parts, read_message, read_messages, write_message};
pub(crate) use shell::{Launch, ShellCommand};
pub(crate) use stop::Stop;
