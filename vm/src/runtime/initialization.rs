//! Class initialization (JVMS 5.5), for one thread.

use super::{Abrupt, Flow, Runtime};
use crate::heap::Object;
use crate::metadata::{Class, Handle, InitState, LinkResult, Linkage, Verification};
use jitfuzz_jit::{Constant, Place, Storage};

impl Runtime {
    /// Initializes a class, unless that has begun.
    #[inline]
    pub fn initialize(&mut self, class: Handle<Class>) -> Flow {
        match class.state.get() {
            InitState::Running | InitState::Done => Ok(()),
            InitState::Waiting => self.begin_initialization(class),
            InitState::Failed => {
                let message = format!("Could not initialize class {}", class.java_name());
                Err(self.linkage_error(Linkage::NoClassDefFound.with(message)))
            }
        }
    }

    /// Verifies a class as strictly as this run's options ask.
    pub(super) fn verify(&mut self, class: Handle<Class>) -> LinkResult<()> {
        let verification = if self.options.no_verify {
            Verification::Lenient
        } else {
            Verification::Strict
        };
        self.metadata.verify(class, verification)
    }

    fn begin_initialization(&mut self, class: Handle<Class>) -> Flow {
        self.verify(class)
            .map_err(|error| self.linkage_error(error))?;
        self.run.initialized.push(class);
        self.set_state(class, InitState::Running);
        self.invalidate_dependents(class);
        let result = self.run_initialization(class);
        let state = if result.is_ok() {
            InitState::Done
        } else {
            InitState::Failed
        };
        self.set_state(class, state);
        result
    }

    fn run_initialization(&mut self, class: Handle<Class>) -> Flow {
        self.prepare(class)?;
        self.initialize_supertypes(class)?;
        if let Some(initializer) = class.method("<clinit>", "()V") {
            // SAFETY: an initializer is static and takes no arguments.
            unsafe { self.invoke(initializer, &[]) }.map_err(|_| self.wrap_failure())?;
        }
        Ok(())
    }

    fn set_state(&mut self, class: Handle<Class>, state: InitState) {
        class.state.set(state);
        self.context().classes[class.id.index()].ready =
            matches!(state, InitState::Running | InitState::Done);
        if state == InitState::Failed {
            // Calls must go through the runtime again, which throws `NoClassDefFoundError`.
            for method in class.methods() {
                method.plain_entry.set(false);
            }
        }
    }

    /// Makes its static references roots, and gives constant fields their values.
    fn prepare(&mut self, class: Handle<Class>) -> Flow {
        let declared = class.file.iter().flat_map(|file| &file.fields);
        for (field, layout) in declared.zip(&class.fields) {
            let Place::Static(slot) = layout.place else {
                continue;
            };
            if layout.storage == Storage::Ref {
                self.run.static_roots.push(slot);
            }
            let Some(index) = field.constant else {
                continue;
            };
            let bits = match self.linked(|metadata| metadata.constant(class, index))? {
                Constant::Number(_, bits) if layout.storage == Storage::Boolean => bits & 1,
                Constant::Number(_, bits) => bits,
                // SAFETY: the slot is the constant's own.
                Constant::Object(string) => unsafe { self.constant_object(string) }?.reference(),
            };
            // SAFETY: the format check has shown that the constant is of the field's type.
            unsafe { Object::of_static(self.context(), slot).set_bits(0, layout.storage, bits) };
        }
        Ok(())
    }

    fn initialize_supertypes(&mut self, class: Handle<Class>) -> Flow {
        if class.is_interface() {
            return Ok(());
        }
        if let Some(parent) = class.superclass {
            self.initialize(parent)?;
        }
        let mut interfaces = Vec::new();
        list_interfaces(class, &mut interfaces);
        let has_default = |it: &Handle<Class>| {
            it.methods()
                .iter()
                .any(|it| !it.is_abstract() && !it.is_static())
        };
        interfaces
            .into_iter()
            .filter(has_default)
            .try_for_each(|interface| self.initialize(interface))
    }

    /// Wraps what an initializer threw in an `ExceptionInInitializerError`, unless it is an `Error`.
    fn wrap_failure(&mut self) -> Abrupt {
        let error = self.metadata.library_class("java/lang/Error");
        match self.pending_exception() {
            Some(thrown)
                if !self.metadata.class_of(thrown).is_subtype_of(error.id)
                    && !self.context().halted =>
            {
                self.raise("java/lang/ExceptionInInitializerError", None)
            }
            _ => Abrupt,
        }
    }

    /// Puts every class and static back as it was before the run.
    pub(super) fn forget_initialization(&mut self) {
        for class in std::mem::take(&mut self.run.initialized) {
            self.set_state(class, InitState::Waiting);
            for field in &class.fields {
                if let Place::Static(slot) = field.place {
                    self.context().statics[slot.index()] = 0;
                }
            }
        }
        for slot in std::mem::take(&mut self.run.static_roots) {
            self.context().statics[slot.index()] = 0;
        }
    }
}

/// Lists a class's superinterfaces, each after its own superinterfaces.
fn list_interfaces(class: Handle<Class>, listed: &mut Vec<Handle<Class>>) {
    for &interface in &class.interfaces {
        if !listed.contains(&interface) {
            list_interfaces(interface, listed);
            listed.push(interface);
        }
    }
}
