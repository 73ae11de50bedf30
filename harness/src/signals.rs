//! Lets libFuzzer save the input when miscompiled code has wrecked the stack pointer or run off the stack.

use std::mem::MaybeUninit;
use std::ptr;

/// Room for libFuzzer's handler, which prints a trace and writes a file.
const STACK_BYTES: usize = 1 << 20;

/// Gives this thread a stack for signal handlers, and has faults handled on it.
///
/// It must run before libFuzzer installs its handlers, which keep the flags that they find.
pub(crate) fn handle_faults_on_own_stack() {
    // SAFETY: each structure is filled by the call before it is read. The new stack is never unmapped, and the handlers
    // themselves stay as they are.
    unsafe {
        let mut stack = MaybeUninit::<libc::stack_t>::uninit();
        assert_eq!(libc::sigaltstack(ptr::null(), stack.as_mut_ptr()), 0);
        // A sanitizer brings a stack of its own.
        if stack.assume_init().ss_flags & libc::SS_DISABLE != 0 {
            let (access, kind) = (
                libc::PROT_READ | libc::PROT_WRITE,
                libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
            );
            let ss_sp = libc::mmap(ptr::null_mut(), STACK_BYTES, access, kind, -1, 0);
            assert_ne!(ss_sp, libc::MAP_FAILED);
            let stack = libc::stack_t {
                ss_sp,
                ss_flags: 0,
                ss_size: STACK_BYTES,
            };
            assert_eq!(libc::sigaltstack(&stack, ptr::null_mut()), 0);
        }
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
            let mut action = MaybeUninit::<libc::sigaction>::zeroed();
            assert_eq!(libc::sigaction(signal, ptr::null(), action.as_mut_ptr()), 0);
            let mut action = action.assume_init();
            action.sa_flags |= libc::SA_ONSTACK;
            assert_eq!(libc::sigaction(signal, &action, ptr::null_mut()), 0);
        }
    }
}

/// Ends the process without its exit handlers. That of libFuzzer would report the running input as a crash.
pub(crate) fn exit_at_once(code: i32) -> ! {
    // SAFETY: it takes any code, and does not return.
    unsafe { libc::_exit(code) }
}

/// A write to a JVM that has died must be an error, and not the end of the target. Only when the reader of stderr has
/// gone does the process end, as any command does, and before a panic could make a crash of the running input.
pub(crate) fn survive_broken_pipes() {
    extern "C" fn on_broken_pipe(signal: i32) {
        let mut stderr = libc::pollfd {
            fd: libc::STDERR_FILENO,
            events: 0,
            revents: 0,
        };
        // SAFETY: it reads and writes only that structure, and may be called in a handler.
        if unsafe { libc::poll(&mut stderr, 1, 0) } == 1 {
            exit_at_once(128 + signal);
        }
    }
    // SAFETY: the handler calls only what is safe in one.
    unsafe {
        libc::signal(
            libc::SIGPIPE,
            on_broken_pipe as *const () as libc::sighandler_t,
        )
    };
}
