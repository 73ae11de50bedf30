//! Finds the reachable blocks, their operand stacks and the variables.

use super::effect::{Access, Signature, can_throw, local_access};
use super::subroutines::{NeededAddresses, ReturnAddresses};
use super::{Body, Catch, FlowBlock, FlowBlockId, Step, Variable, VariableId};
use crate::bitset::BitSet;
use crate::linker::Storage;
use crate::{Bailout, Plant};
use jitfuzz_classfile::{
    Bci, ClassFile, Code, FieldType, Instruction, Kind, MethodDescriptor, Opcode, Operand,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// Nested subroutines multiply their copies. This is four times the instructions of the largest
/// method.
const MAX_STEPS: usize = 1 << 18;
const MALFORMED: Bailout = Bailout::Declined("the method has no well-formed bytecode");

/// An operand's kind, and its value if it is a return address.
type Entry = (Kind, Option<Bci>);

pub(super) fn discover(
    class: Arc<ClassFile>,
    index: usize,
    plant: Option<Plant>,
) -> Result<Body, Bailout> {
    let method = &class.methods[index];
    let code = method.code.as_ref().ok_or(MALFORMED)?;
    let descriptor = MethodDescriptor::parse(&method.descriptor).map_err(|_| MALFORMED)?;
    let instructions: Vec<Instruction> = jitfuzz_classfile::instructions(&code.bytes)
        .collect::<Result<_, _>>()
        .map_err(|_| MALFORMED)?;
    let signatures: Vec<Signature> = instructions
        .iter()
        .map(|it| Signature::of(it, &class.pool))
        .collect::<Option<_>>()
        .ok_or(MALFORMED)?;

    let mut leaders = BitSet::new(code.bytes.len() + 1);
    let handler_bounds = code
        .handlers
        .iter()
        .flat_map(|it| [it.start, it.end, it.target]);
    instructions
        .iter()
        .flat_map(Instruction::targets)
        .chain(handler_bounds)
        .for_each(|bci| leaders.insert(bci.index()));
    let mut search = Search {
        code,
        instructions: &instructions,
        signatures: &signatures,
        leaders,
        needed: NeededAddresses::new(&instructions, code),
        blocks: Vec::new(),
        block_ids: FxHashMap::default(),
        variables: Vec::new(),
        variable_ids: FxHashMap::default(),
        stack_slots: 1,
        plant,
    };

    let receiver = (!method.is_static()).then_some(Kind::Ref);
    let mut slot = 0;
    let parameters = (receiver
        .into_iter()
        .chain(descriptor.params.iter().map(FieldType::kind)))
    .map(|kind| {
        slot += kind.slots();
        search.variable(Variable {
            slot: slot - kind.slots(),
            kind,
        })
    })
    .collect();

    search.block(Bci(0), &[], &[]);
    let mut scanned = 0;
    let mut steps = 0;
    while scanned < search.blocks.len() {
        search.scan(scanned)?;
        steps += search.blocks[scanned].steps.len();
        if steps > MAX_STEPS {
            return Err(Bailout::Declined(
                "its subroutines are nested too deeply to be copied",
            ));
        }
        scanned += 1;
    }

    let Search {
        blocks,
        variables,
        stack_slots,
        ..
    } = search;
    let result = descriptor.result.map(|result| match result {
        FieldType::Primitive(primitive) => primitive.into(),
        _ => Storage::Ref,
    });
    let mut blocks_by_bci: Vec<_> = (0..blocks.len() as u32).map(FlowBlockId).collect();
    blocks_by_bci.sort_by_key(|block| blocks[block.index()].bci);
    Ok(Body {
        class,
        method: index,
        instructions,
        signatures,
        blocks,
        blocks_by_bci,
        variables,
        parameters,
        result,
        stack_slots,
        plant,
    })
}

struct Search<'a> {
    code: &'a Code,
    instructions: &'a [Instruction],
    signatures: &'a [Signature],
    leaders: BitSet,
    needed: NeededAddresses,
    blocks: Vec<FlowBlock>,
    block_ids: FxHashMap<(Bci, ReturnAddresses), FlowBlockId>,
    variables: Vec<Variable>,
    variable_ids: FxHashMap<Variable, VariableId>,
    stack_slots: usize,
    plant: Option<Plant>,
}

impl Search<'_> {
    fn variable(&mut self, variable: Variable) -> VariableId {
        *self.variable_ids.entry(variable).or_insert_with(|| {
            self.variables.push(variable);
            VariableId(self.variables.len() as u32 - 1)
        })
    }

    /// The block for a frame that arrives at `bci`. A new one is left for `scan`.
    fn block(&mut self, bci: Bci, stack: &[Entry], addresses: &[(u16, Bci)]) -> FlowBlockId {
        let return_addresses = ReturnAddresses {
            locals: addresses
                .iter()
                .copied()
                .filter(|&(slot, _)| self.needed.contains(slot, bci))
                .collect(),
            stack: stack
                .iter()
                .enumerate()
                .filter_map(|(index, entry)| Some((index, entry.1?)))
                .collect(),
        };
        *self
            .block_ids
            .entry((bci, return_addresses))
            .or_insert_with_key(|(_, return_addresses)| {
                self.blocks.push(FlowBlock {
                    bci,
                    steps: Vec::new(),
                    stack: stack.iter().map(|entry| entry.0).collect(),
                    successors: SmallVec::new(),
                    handlers: Vec::new(),
                    in_try: self.code.handlers.iter().any(|handler| handler.covers(bci)),
                    is_loop_header: false,
                    return_addresses: return_addresses.clone(),
                });
                FlowBlockId(self.blocks.len() as u32 - 1)
            })
    }

    fn scan(&mut self, block: usize) -> Result<(), Bailout> {
        let start = self.blocks[block].bci;
        let on_entry = self.blocks[block].return_addresses.clone();
        let mut stack: SmallVec<[Entry; 4]> = self.blocks[block]
            .stack
            .iter()
            .map(|&kind| (kind, None))
            .collect();
        for &(index, bci) in &on_entry.stack {
            stack[index].1 = Some(bci);
        }
        let mut addresses = on_entry.locals.clone();
        let mut steps = Vec::new();
        let mut throws = false;

        let mut index = self
            .instructions
            .binary_search_by_key(&start, |it| it.bci)
            .map_err(|_| MALFORMED)?;
        let last = loop {
            let instruction = self.instructions.get(index).ok_or(MALFORMED)?;
            let signature = &self.signatures[index];
            let access = local_access(instruction).map(|(access, slot)| {
                let kind = match (access, stack.last()) {
                    (Access::Store, Some(&(kind, address))) => {
                        addresses.retain(|held| held.0 != slot);
                        addresses.extend(address.map(|bci| (slot, bci)));
                        addresses.sort_unstable();
                        kind
                    }
                    _ => signature.push().unwrap_or(Kind::Int),
                };
                (access, self.variable(Variable { slot, kind }))
            });
            steps.push(Step {
                instruction: index,
                access,
                live: BitSet::new(0),
            });
            throws |= can_throw(instruction.opcode, self.plant);

            let address = matches!(instruction.opcode, Opcode::Jsr | Opcode::JsrW)
                .then(|| instruction.next());
            signature.apply(&mut stack, |kind| (kind, address), |entry| entry.0);
            self.stack_slots = self
                .stack_slots
                .max(stack.iter().map(|entry| usize::from(entry.0.slots())).sum());

            // The handlers are entered with the addresses that the block starts with, so it ends
            // where they change.
            if !instruction.opcode.falls_through()
                || matches!(instruction.operand, Operand::Target(_))
                || self.leaders.contains(instruction.next().index())
                || addresses != on_entry.locals
            {
                break instruction;
            }
            index += 1;
        };

        let mut targets: SmallVec<[Bci; 2]> = match &last.operand {
            Operand::Switch(switch) => [switch.default]
                .into_iter()
                .chain(switch.cases.iter().map(|it| it.1))
                .collect(),
            &Operand::Local(slot) if last.opcode == Opcode::Ret => [addresses
                .iter()
                .find(|held| held.0 == slot)
                .ok_or(MALFORMED)?
                .1]
            .into_iter()
            .collect(),
            _ => last.targets().collect(),
        };
        targets.extend(last.opcode.falls_through().then(|| last.next()));
        let successors = (targets.into_iter())
            .map(|target| {
                let successor = self.block(target, &stack, &addresses);
                let is_branch = !matches!(last.opcode, Opcode::Ret | Opcode::Jsr | Opcode::JsrW);
                self.blocks[successor.index()].is_loop_header |= is_branch && target <= last.bci;
                successor
            })
            .collect();

        let mut handlers = Vec::new();
        for (row, handler) in self
            .code
            .handlers
            .iter()
            .enumerate()
            .filter(|(_, it)| throws && it.covers(start))
        {
            let catches_all = handler.catch_type.is_none();
            let block = self.block(handler.target, &[(Kind::Ref, None)], &on_entry.locals);
            handlers.push(Catch {
                row,
                catches_all,
                block,
            });
            if catches_all {
                break;
            }
        }
        let block = &mut self.blocks[block];
        block.steps = steps;
        block.successors = successors;
        block.handlers = handlers;
        Ok(())
    }
}
