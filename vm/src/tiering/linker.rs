//! The VM's answers to a compiler's questions.

use crate::metadata::{Class, Handle, InitState, Metadata, Method, Site, Target};
use crate::runtime::Runtime;
use jitfuzz_classfile::Primitive;
use jitfuzz_jit::abi::{ClassId, MethodId, Position};
use jitfuzz_jit::{
    BranchProfile, Call, Constant, Dispatch, Field, Instance, Linker, Lock, MethodInfo, Place,
};

/// A method whose guesses have failed this often is compiled without any, so that recompiling comes to an end.
const MAX_FAILED_SPECULATIONS: u32 = 8;

pub(super) struct Answers<'a> {
    pub runtime: &'a mut Runtime,
    pub compiling: Handle<Method>,
}

impl Answers<'_> {
    fn metadata(&mut self) -> &mut Metadata {
        &mut self.runtime.metadata
    }

    fn site(&self, at: Position) -> Site {
        self.runtime.metadata.site(at)
    }
}

fn unless_initialized(class: Handle<Class>) -> Option<ClassId> {
    (class.state.get() != InitState::Done).then_some(class.id)
}

impl Linker for Answers<'_> {
    fn method(&mut self, id: MethodId) -> MethodInfo {
        let method = self.metadata().method(id);
        let runtime = &mut *self.runtime;
        // With a threshold of 1 this is 0, and no profile is used: the little that is interpreted is not a fair sample.
        let enough = u64::from(runtime.options.threshold / 2);
        let activity = runtime.activity(method);
        let heat = activity.interpreted_calls + activity.back_edges;
        let coverage_base = activity.base;
        MethodInfo {
            body: runtime.body(method),
            lock: match (method.is_synchronized(), method.is_static()) {
                (false, _) => Lock::None,
                (true, false) => Lock::Receiver,
                (true, true) => Lock::Class(method.class.mirror),
            },
            inlinable: !runtime.activity(method).stays_interpreted
                && !runtime.starts_interpreted(method)
                && !runtime.stays_baseline(method)
                && !method.name().ends_with("__dontinline"),
            profiled: enough > 0 && heat >= enough,
            epoch: runtime.context().methods[id.index()].epoch,
            coverage_base,
        }
    }

    fn method_name(&mut self, method: MethodId) -> String {
        self.metadata().method(method).reference().to_string()
    }

    fn constant(&mut self, at: Position) -> Option<Constant> {
        let site = self.site(at);
        self.metadata().constant_at(site).ok()
    }

    fn field(&mut self, at: Position) -> Option<Field> {
        let site = self.site(at);
        let field = self.metadata().field_at(site).ok()?;
        let mut initialize =
            unless_initialized(field.class).filter(|_| matches!(field.place, Place::Static(_)));
        if jitfuzz_jit::planted!(self.runtime.options.compile.plant, RunningInitializerIsDone) {
            initialize = initialize.filter(|_| field.class.state.get() != InitState::Running);
        }
        Some(Field {
            place: field.place,
            storage: field.storage,
            initialize,
        })
    }

    fn call(&mut self, at: Position) -> Option<Call> {
        let site = self.site(at);
        let (dispatch, initialize) = match self.metadata().call_at(site).ok()?.target {
            Target::Static(method) => (
                Dispatch::Direct(method.id),
                unless_initialized(method.class),
            ),
            Target::Direct(method) => (Dispatch::Direct(method.id), None),
            Target::Virtual(row) => (Dispatch::Virtual(row), None),
            Target::Interface(selector) => (Dispatch::Interface(selector), None),
        };
        Some(Call {
            dispatch,
            initialize,
        })
    }

    fn instance(&mut self, at: Position) -> Option<Instance> {
        let site = self.site(at);
        let class = self.metadata().class_at(site).ok()?;
        Some(Instance {
            class: class.id,
            size: class.layout.size(0) as u32,
            initialized: unless_initialized(class).is_none(),
        })
    }

    fn class(&mut self, at: Position) -> Option<ClassId> {
        let site = self.site(at);
        self.metadata().class_at(site).ok().map(|class| class.id)
    }

    fn primitive_array(&mut self, element: Primitive) -> ClassId {
        self.metadata().primitive_array(element).id
    }

    fn catch_type(&mut self, method: MethodId, handler: usize) -> Option<ClassId> {
        let method = self.metadata().method(method);
        self.metadata()
            .catch_type(method, method.code()?.handlers[handler].catch_type?)
            .map(|class| class.id)
    }

    fn is_subtype(&mut self, class: ClassId, to: ClassId) -> bool {
        self.metadata().class(class).is_subtype_of(to)
    }

    fn is_interface(&mut self, class: ClassId) -> bool {
        self.metadata().class(class).is_interface()
    }

    fn select(&mut self, at: Position, receiver: ClassId) -> Option<MethodId> {
        let site = self.site(at);
        let metadata = self.metadata();
        let call = metadata.call_at(site).ok()?;
        metadata
            .select(call, metadata.class(receiver))
            .ok()
            .map(|method| method.id)
    }

    fn unique_target(&mut self, at: Position) -> Option<MethodId> {
        self.runtime.unique_target(at).map(|method| method.id)
    }

    fn branch_profile(&mut self, at: Position) -> BranchProfile {
        let site = self.site(at);
        self.runtime.tiers.branch_profile(site)
    }

    fn receiver_profile(&mut self, at: Position) -> Option<ClassId> {
        let site = self.site(at);
        self.runtime.tiers.only_receiver(site)
    }

    fn has_trapped(&mut self, at: Position) -> bool {
        let method = self.site(at).method;
        self.runtime.activity(self.compiling).failed_speculations >= MAX_FAILED_SPECULATIONS
            || self.runtime.activity(method).traps.contains(&at.bci)
    }
}
