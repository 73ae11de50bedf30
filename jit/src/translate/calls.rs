//! The five invokes.

use super::Translator;
use crate::ir::{Type, ValueId, Work};
use crate::linker::Dispatch;
use crate::planted;

impl Translator<'_, '_> {
    /// `None`, with nothing emitted, if the call does not link.
    pub(super) fn invoke(&mut self, has_receiver: bool) -> Option<()> {
        let call = self.cx.linker.call(self.position())?;
        let mut uninitialized = call.initialize;
        if planted!(self.g.plant, CallSkipsInitialization) {
            uninitialized = None;
        }
        self.initialize(uninitialized);
        let mut dispatch = call.dispatch;
        if has_receiver {
            let receiver = self.stack[self.stack.len() - self.signature().pops().len()];
            self.check_not_null(receiver);
            if !matches!(dispatch, Dispatch::Direct(_)) {
                dispatch = self
                    .devirtualize(receiver, dispatch)
                    .map_or(dispatch, Dispatch::Direct);
            }
        }
        let arguments = self.pop_operands();
        match dispatch {
            Dispatch::Direct(target) if !has_receiver && self.intrinsic(target, &arguments) => {}
            Dispatch::Direct(target) if self.inline(target, &arguments) => {}
            _ => self.call(dispatch, &arguments),
        }
        Some(())
    }

    pub(super) fn call(&mut self, dispatch: Dispatch, arguments: &[ValueId]) {
        let result = self.safepoint(
            Work::Call(dispatch),
            arguments,
            self.signature().push().map(Type::from),
        );
        self.stack.extend(result);
    }
}
