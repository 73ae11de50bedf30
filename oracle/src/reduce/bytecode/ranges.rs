//! Deletes ranges of instructions: a whole body, statements, short windows, and all that follows a value.

use jitfuzz_classfile::steps::{conversion, zero};
use jitfuzz_classfile::{FieldType, Kind, Opcode, Step};

use super::Search;
use super::body::{Body, Edit};
use crate::model::Error;

/// The most instructions in a window, and the most statements in a run that is tried at every offset.
const WINDOW: usize = 8;
const SLIDING_STATEMENTS: usize = 3;

fn result(body: &Body) -> Option<Kind> {
    body.descriptor.result.as_ref().map(FieldType::kind)
}

fn return_of(kind: Option<Kind>) -> Step {
    let returns = Opcode::ALL.into_iter().filter(|opcode| opcode.is_return());
    let mut fitting = returns.filter(|opcode| {
        opcode
            .effect()
            .is_some_and(|(popped, _)| popped == kind.as_slice())
    });
    fitting.next().expect("every kind has a return").into()
}

fn return_zero(body: &Body) -> Vec<Step> {
    result(body)
        .map(zero)
        .into_iter()
        .chain([return_of(result(body))])
        .collect()
}

pub(super) fn empty_body(search: &mut Search<'_>, body: &mut Body) -> Result<(), Error> {
    let edit = vec![(0..body.len(), return_zero(body))];
    search.first_of(body, [edit]).map(drop)
}

/// Delta debugging over the places where the stack is empty.
pub(super) fn delete_statements(search: &mut Search<'_>, body: &mut Body) -> Result<(), Error> {
    let boundaries = |body: &Body| {
        (0..body.len())
            .filter(|&at| body.stacks[at].is_empty())
            .collect::<Vec<_>>()
    };
    let mut places = boundaries(body);
    let mut count = places.len();
    while count > 1 {
        count = if count > SLIDING_STATEMENTS + 1 {
            count.div_ceil(2)
        } else {
            count - 1
        };
        let mut end = places.len().saturating_sub(1);
        while end > 0 {
            let start = end.saturating_sub(count);
            if search.first_of(body, [vec![(places[start]..places[end], Vec::new())]])? {
                places = boundaries(body);
                end = start.min(places.len().saturating_sub(1));
            } else {
                end = if count > SLIDING_STATEMENTS {
                    start
                } else {
                    end - 1
                };
            }
        }
    }
    Ok(())
}

/// Windows that end here and leave the stack's shape alone, then this instruction for a stand-in.
pub(super) fn delete_window(body: &Body, at: usize) -> Vec<Edit> {
    let windows = ((at + 1).saturating_sub(WINDOW)..=at).map(|start| start..at + 1);
    let replaced = windows.filter_map(|window| Some((window.clone(), body.stand_in(window)?)));
    replaced
        .filter(|(window, steps)| steps.is_empty() || window.len() <= 2)
        .map(|it| vec![it])
        .collect()
}

/// Returns the value on top of the stack, which cuts off all that only carried a wrong value to the output.
pub(super) fn return_early(body: &Body, at: usize) -> Vec<Edit> {
    let steps = match (body.stacks[at].last(), result(body)) {
        (None, _) => Some(return_zero(body)),
        (Some(&top), Some(result)) => {
            conversion(top, result).map(|it| [it, vec![return_of(Some(result))]].concat())
        }
        (Some(_), None) => None,
    };
    steps
        .map(|steps| vec![(at..at + 1, steps)])
        .into_iter()
        .collect()
}
