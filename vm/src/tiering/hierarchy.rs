//! Class hierarchy analysis, and the invalidation of code that depends on it.
//!
//! If all the classes that can have instances select the same method for a virtual call, the optimizer calls that method
//! directly. The VM records this as a [`Dependency`] of the compiled method.
//!
//! A class counts from the start of its initialization, which comes before its first instance. A class that is merely
//! loaded does not count, since what is loaded depends on earlier runs and compilations.
//!
//! When a new class breaks a dependency, the VM stops entering the dependent code and increments its method's *epoch*.
//! Frames that are already in that code are not patched. The code compares the epoch before it relies on a dependency,
//! and deoptimizes if it has changed.

use crate::metadata::{Class, Handle, Method, Origin, Target};
use crate::runtime::Runtime;
use jitfuzz_jit::CodeId;
use jitfuzz_jit::abi::Position;

/// Code of `dependent` assumes that every instance of `named` has `target` in this row of its virtual table.
pub(super) struct Dependency {
    dependent: Handle<Method>,
    named: Handle<Class>,
    row: u32,
    target: Handle<Method>,
}

impl Runtime {
    /// The class that a virtual call names, and its row. An interface call has none: its receiver may be any object.
    fn virtual_row(&mut self, at: Position) -> Option<(Handle<Class>, u32)> {
        let call = self.metadata.call_at(self.metadata.site(at)).ok()?;
        if let Target::Virtual(row) = call.target {
            Some((call.named, row))
        } else {
            None
        }
    }

    /// The one method that a virtual call can reach so far, if there is exactly one.
    pub(super) fn unique_target(&mut self, at: Position) -> Option<Handle<Method>> {
        let (named, row) = self.virtual_row(at)?;
        let receivers = self
            .run
            .initialized
            .iter()
            .filter(|class| class.is_concrete() && class.is_subtype_of(named.id));
        // The VM may initialize one of its own exception classes at a point where compiled code does not check its
        // epoch. Those classes override nothing, so it is enough to count a library class's own method from the start.
        let inherited = Some(named.virtual_method(row))
            .filter(|it| named.origin == Origin::Library && !it.is_abstract());
        let mut targets = receivers
            .map(|class| class.virtual_method(row))
            .chain(inherited);
        let first = targets.next().filter(|first| !first.is_abstract())?;
        targets.all(|target| target == first).then_some(first)
    }

    pub(super) fn register_dependencies(&mut self, dependent: Handle<Method>, code: CodeId) {
        for (at, target) in self.metadata.machine.code(code).dependencies.clone() {
            let (named, row) = self
                .virtual_row(at)
                .expect("a dependency is on a virtual call");
            self.tiers.dependencies.push(Dependency {
                dependent,
                named,
                row,
                target: self.metadata.method(target),
            });
        }
    }

    /// Discards the code that instances of `class` would prove wrong, and makes its frames leave.
    pub fn invalidate_dependents(&mut self, class: Handle<Class>) {
        let breaks = |it: &&Dependency| {
            class.is_concrete()
                && class.is_subtype_of(it.named.id)
                && class.virtual_method(it.row) != it.target
        };
        while let Some(method) = self
            .tiers
            .dependencies
            .iter()
            .find(breaks)
            .map(|it| it.dependent)
        {
            self.tiers.dependencies.retain(|it| it.dependent != method);
            self.discard(method, |runtime, code| {
                !runtime.metadata.machine.code(code).dependencies.is_empty()
            });
            self.context().methods[method.id.index()].epoch += 1;
            if self.options.log_compiles {
                self.run.console.log(&format!(
                    "[ir] invalidated {} for {}\n",
                    method.reference(),
                    class.name
                ));
            }
        }
    }
}
