//! What a constructor does apart from its body, for class files and Java source alike.

use std::ops::Range;

use super::{Classes, Expr, Field, Method, Var};

/// A component that a constructor sets.
pub(crate) struct Setting {
    pub(crate) field: Field,
    pub(crate) is_null_free: bool,
    pub(crate) value: Expr,
}

/// Steps that run in the order of these fields.
pub(crate) struct Construction<'m> {
    pub(crate) before: Vec<Setting>,
    /// The arguments of the parent's constructor, if that is called.
    pub(crate) parent: Option<&'m [Var]>,
    pub(crate) after: Vec<Setting>,
}

impl Classes {
    /// What a constructor does before its body: all of its work, unless it has a prologue.
    pub(crate) fn begin_construction<'m>(&self, constructor: &'m Method) -> Construction<'m> {
        let declaration = self.of(constructor.signature.owner);
        match constructor.early_components() {
            Some(early) => Construction {
                before: self.settings(constructor, 0..early),
                parent: None,
                after: Vec::new(),
            },
            None => {
                let mut whole = self.end_construction(constructor, 0);
                if !declaration.is_strict() {
                    std::mem::swap(&mut whole.before, &mut whole.after);
                }
                whole
            }
        }
    }

    /// Sets the components after the first `early` ones, and runs the parent's constructor.
    pub(crate) fn end_construction<'m>(
        &self,
        constructor: &'m Method,
        early: usize,
    ) -> Construction<'m> {
        let declaration = self.of(constructor.signature.owner);
        let passed = match declaration.parent {
            parent if parent.is_own() => self.parameters(parent).len(),
            _ => 0,
        };
        Construction {
            before: self.settings(constructor, early..declaration.components.len()),
            parent: Some(&constructor.declared_parameters()[..passed]),
            after: Vec::new(),
        }
    }

    /// A class's own components take the last parameters.
    fn settings(&self, constructor: &Method, positions: Range<usize>) -> Vec<Setting> {
        let components = &self.of(constructor.signature.owner).components;
        let own = &constructor.parameters[constructor.parameters.len() - components.len()..];
        let setting = |position: usize| Setting {
            field: components[position].field,
            is_null_free: components[position].is_null_free,
            value: components[position].stored(own[position]),
        };
        positions.map(setting).collect()
    }
}
