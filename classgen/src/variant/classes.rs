//! A program's classes while they are edited.

use std::sync::Arc;

use jitfuzz_classfile::{ClassFile, Draft, MemberKind, MemberRef, verify};

use super::body::Body;

/// Gives a class of the JVM's own library, by its internal name.
pub type FindClass<'l> = &'l dyn Fn(&str) -> Option<Arc<ClassFile>>;

/// A superclass chain that is longer is taken for a cycle.
const DEEPEST: usize = 64;

/// The positions of a class in a program, and of a method in that class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MethodAt {
    pub(super) class: usize,
    pub(super) method: usize,
}

/// A clone shares its classes.
#[derive(Clone)]
pub(super) struct Classes<'l> {
    pub(super) own: Vec<Arc<ClassFile>>,
    pub(super) library: FindClass<'l>,
}

impl Classes<'_> {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.own.iter().position(|class| class.name == name)
    }

    pub(super) fn find(&self, name: &str) -> Option<Arc<ClassFile>> {
        match self.position(name) {
            Some(position) => Some(self.own[position].clone()),
            None => (self.library)(name),
        }
    }

    /// A class, and then its superclasses, as far as they are found.
    fn ancestry(&self, name: &str) -> impl Iterator<Item = Arc<ClassFile>> {
        let parent = |class: &Arc<ClassFile>| self.find(class.super_name.as_ref()?);
        std::iter::successors(self.find(name), parent).take(DEEPEST)
    }

    /// The class that declares a member, among the named one and its superclasses.
    pub(super) fn holder(&self, member: MemberRef<'_>) -> Option<Arc<ClassFile>> {
        self.ancestry(member.class).find(|class| match member.kind {
            MemberKind::Field => class.field(member.name, member.descriptor).is_some(),
            _ => class.method(member.name, member.descriptor).is_some(),
        })
    }

    /// The method that a call names, if it is the program's.
    pub(super) fn callee(&self, call: MemberRef<'_>) -> Option<MethodAt> {
        self.position(call.class)?;
        let holder = self.holder(call)?;
        let mut methods = holder.methods.iter();
        Some(MethodAt {
            class: self.position(&holder.name)?,
            method: methods
                .position(|it| it.name == call.name && it.descriptor == call.descriptor)?,
        })
    }

    /// The methods of one class that have code.
    pub(super) fn methods_of(&self, class: usize) -> Vec<MethodAt> {
        let methods = self.own[class].methods.iter().enumerate();
        methods
            .filter(|(_, it)| it.code.is_some())
            .map(|(method, _)| MethodAt { class, method })
            .collect()
    }

    /// All methods that have code.
    pub(super) fn methods(&self) -> Vec<MethodAt> {
        let classes = 0..self.own.len();
        classes.flat_map(|class| self.methods_of(class)).collect()
    }

    /// The instructions of a method, without their types.
    pub(super) fn draft(&self, at: MethodAt) -> Option<Draft> {
        let method = self.own.get(at.class)?.methods.get(at.method)?;
        let mut draft = Draft::of(method.code.as_ref()?).ok()?;
        draft.prune();
        Some(draft)
    }

    /// A method to edit. `None` if there is none, or if its types cannot be inferred.
    pub(super) fn body(&self, at: MethodAt) -> Option<Body> {
        let draft = self.draft(at)?;
        let mut class = ClassFile::clone(&self.own[at.class]);
        class.methods[at.method].code = Some(draft.encode(&class.pool).ok()?);
        let stacks = class
            .compute_frames(at.method, &mut |name: &str| self.find(name))
            .ok()?;
        Some(Body::new(at, class, draft, stacks))
    }

    /// Makes a draft the code of a method of a class, which is not stored yet.
    pub(super) fn install(
        &self,
        class: &mut ClassFile,
        method: usize,
        mut draft: Draft,
    ) -> Option<()> {
        draft.prune();
        class.methods[method].code = Some(draft.encode(&class.pool).ok()?);
        let hierarchy = &mut |name: &str| self.find(name);
        class.compute_frames(method, hierarchy).ok().map(drop)
    }

    /// Stores an edited method, unless its types are wrong or it is too large.
    pub(super) fn commit(&mut self, body: Body) -> Option<()> {
        let mut class = body.class;
        self.install(&mut class, body.at.method, body.draft)?;
        self.own[body.at.class] = Arc::new(class);
        Some(())
    }

    /// Changes one method, and leaves it as it is if the change gives `None` or does not verify.
    pub(super) fn change(
        &mut self,
        at: MethodAt,
        change: impl FnOnce(&Self, &mut Body) -> Option<()>,
    ) -> Option<()> {
        let mut body = self.body(at)?;
        change(self, &mut body)?;
        self.commit(body)
    }

    /// Whether a class can be written, and passes the verifier that checks stack maps.
    pub(super) fn is_sound(&self, class: &ClassFile) -> bool {
        class.to_bytes().is_ok() && verify(class, &mut |name: &str| self.find(name)).is_ok()
    }
}
