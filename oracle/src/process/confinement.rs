//! Keeps a child process from changing any file outside the scratch folders, with Landlock and seccomp.
//!
//! Both restrict the calling thread and all that it starts. So the child is started from a thread of its own.

use std::io;
use std::process::{Child, Command};

/// What a child process may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rights {
    /// All that the user may.
    Full,
    /// Where [`can_confine`] holds, it may write only in the scratch folders, and may use no TCP.
    Confined,
}

/// Whether the kernel can enforce [`Rights::Confined`].
pub(crate) fn can_confine() -> bool {
    static CAN: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| on_own_thread(|| restrict("/dev/null".as_ref())).is_ok());
    *CAN
}

pub(super) fn spawn(command: &mut Command, rights: Rights) -> io::Result<Child> {
    if rights == Rights::Full || !can_confine() {
        return command.spawn();
    }
    let scratch = super::scratch_root().map_err(io::Error::other)?;
    on_own_thread(|| {
        restrict(&scratch).map_err(io::Error::other)?;
        command.spawn()
    })
}

fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join()).expect("it does not panic")
}

type Refusal = Box<dyn std::error::Error + Send + Sync>;

#[cfg(target_os = "linux")]
fn restrict(scratch: &std::path::Path) -> Result<(), Refusal> {
    use landlock::{
        ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
        RulesetCreatedAttr, Scope, path_beneath_rules,
    };
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    /// What changes a file without writing it, which Landlock does not see. Its first versions miss `truncate` too.
    const CHANGES: &[libc::c_long] = &[
        libc::SYS_fchmod,
        libc::SYS_fchmodat,
        // `fchmodat2`, which has one number on every CPU.
        452,
        libc::SYS_fchown,
        libc::SYS_fchownat,
        libc::SYS_utimensat,
        libc::SYS_setxattr,
        libc::SYS_lsetxattr,
        libc::SYS_fsetxattr,
        libc::SYS_removexattr,
        libc::SYS_lremovexattr,
        libc::SYS_fremovexattr,
        libc::SYS_truncate,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_utime,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_utimes,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_futimesat,
    ];

    let writes = AccessFs::from_write(ABI::V3);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V1))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(writes)?
        .handle_access(AccessNet::from_all(ABI::V4))?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules([scratch, "/dev/null".as_ref()], writes))?
        .restrict_self()?;
    let filter = SeccompFilter::new(
        CHANGES.iter().map(|&call| (call, Vec::new())).collect(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EPERM as u32),
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[cfg(not(target_os = "linux"))]
fn restrict(_: &std::path::Path) -> Result<(), Refusal> {
    Err("only Linux has Landlock".into())
}
