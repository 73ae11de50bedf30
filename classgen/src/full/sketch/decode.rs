//! Reads any bytes as a tree, which need not be sound. `encode` writes each part in the same order.
//!
//! Once the bytes or the limit on nodes run out, blocks end and every expression is 0.

use super::Sketch;
use super::ids::*;
use crate::classic::{Category, RecordedSnippet};
use crate::full::table::{Entry, LibraryType};
use crate::full::tree::{
    Arith, Arm, ArrayLayout, Block, Class, Classes, Component, Declaration, Directives, Expr,
    Field, Graph, Header, Jump, Loop, Method, MethodId, Modifiers, Node, Op, Purpose, Selector,
    Signature, Stmt, Switch, Ty, Var, VarId, VirtualMethod, Wrap,
};
use crate::full::{Idiom, Kind};
use crate::input::{Bookmark, Reader, Record, TreeFormat};
use crate::number::{Num, Prim};
use crate::sequences::Relation;

pub(super) fn sketch(input: &mut Reader<'_>, format: TreeFormat) -> Sketch {
    let mut decoder = Decoder {
        format,
        input,
        nodes: 0,
        depth: 0,
    };
    let len = decoder.size();
    let classes = decoder.added(|it| Classes {
        declared: it.list(MAX_CLASSES, Decoder::class_declaration),
        methods: it.list(MAX_SELECTORS, Decoder::virtual_method),
    });
    let methods = decoder.list(MAX_METHODS, Decoder::method);
    Sketch {
        classes,
        methods: (0..).map(MethodId).zip(methods).collect(),
        len,
    }
}

struct Decoder<'r, 'a> {
    input: &'r mut Reader<'a>,
    format: TreeFormat,
    nodes: usize,
    depth: usize,
}

impl Decoder<'_, '_> {
    fn list<T>(&mut self, most: usize, read: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.input.count(most)).map(|_| read(self)).collect()
    }

    /// Reads one statement or expression, unless a limit or the end has been reached.
    fn node<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.input.is_empty() || self.nodes >= MAX_NODES || self.depth >= MAX_DEPTH {
            return None;
        }
        self.nodes += 1;
        self.depth += 1;
        let node = read(self);
        self.depth -= 1;
        Some(node)
    }

    /// Reads a part that the format of the standard classes lacks.
    fn added<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        match self.format {
            TreeFormat::Standard => T::default(),
            TreeFormat::Declaring => read(self),
        }
    }

    /// An item of a table, or one that the input declares.
    fn open_id<T: Copy>(&mut self, table: &[T], declared: impl FnOnce(u8) -> T) -> T {
        match usize::from(self.input.byte()) {
            id if id == table.len() && self.format == TreeFormat::Declaring => {
                declared(self.input.byte())
            }
            id => table[id % table.len()],
        }
    }

    fn class(&mut self) -> Class {
        self.open_id(CLASSES, Class::Declared)
    }

    fn selector(&mut self) -> Selector {
        self.open_id(SELECTORS, Selector::Declared)
    }

    fn class_declaration(&mut self) -> Declaration {
        Declaration {
            kind: self.input.id(CLASS_KINDS),
            modifiers: Modifiers(self.input.unsigned() as u8),
            parent: self.class(),
            interfaces: self.list(MAX_INTERFACES, Self::class),
            components: self.list(MAX_PARAMETERS, |it| Component {
                field: it.field(),
                is_final: it.input.flag(),
                is_null_free: it.input.flag(),
            }),
        }
    }

    fn virtual_method(&mut self) -> VirtualMethod {
        VirtualMethod {
            owner: self.class(),
            parameters: self.list(MAX_PARAMETERS, Self::ty),
            result: self.ty(),
            directives: self.directives(),
        }
    }

    fn directives(&mut self) -> Directives {
        Directives {
            inlining: self.input.id(INLININGS),
            tier: self.input.id(TIERS),
        }
    }

    fn wrap(&mut self) -> Option<Wrap> {
        match self.input.byte() {
            0 => None,
            bits @ ..FIRST_CAST => Some(Wrap::Mask(bits)),
            id => Some(Wrap::Cast(
                CASTS[usize::from(id - FIRST_CAST) % CASTS.len()],
            )),
        }
    }

    /// A length or a number of trips.
    fn size(&mut self) -> i32 {
        self.input.unsigned().try_into().unwrap_or(i32::MAX)
    }

    fn method(&mut self) -> Method {
        Method {
            signature: Signature {
                purpose: self.open_id(PURPOSES, |it| Purpose::Virtual(Selector::Declared(it))),
                owner: self.class(),
                result: self.ty(),
                is_synchronized: self.input.flag(),
                encoding: self.input.id(ENCODINGS),
                directives: self.added(Self::directives),
            },
            parameters: self.list(MAX_PARAMETERS, Self::declaration),
            body: self.block(),
        }
    }

    fn ty(&mut self) -> Ty {
        match self.input.id(TYPES) {
            TypeTag::Whole(ty) => ty,
            TypeTag::Array => Ty::Array(self.input.id(&Prim::ALL)),
            TypeTag::Matrix => Ty::Matrix(self.input.id(&Prim::ALL)),
            TypeTag::Object => Ty::Object(self.class()),
            TypeTag::Objects => Ty::Objects(self.class()),
            TypeTag::Library => Ty::Library(LibraryType::with_id(self.input.unsigned())),
        }
    }

    /// A variable by its number. Repairing finds its declaration.
    fn mention(&mut self, ty: Ty) -> Var {
        Var {
            id: VarId(self.input.unsigned() as u16),
            ty,
            is_final: false,
        }
    }

    fn declaration(&mut self) -> Var {
        Var {
            id: VarId(self.input.unsigned() as u16),
            ty: self.ty(),
            is_final: self.input.flag(),
        }
    }

    fn block(&mut self) -> Block {
        let count = self.input.count(MAX_BLOCK);
        (0..count).map_while(|_| self.node(Self::stmt)).collect()
    }

    fn stmt(&mut self) -> Stmt {
        match self.input.id(STATEMENTS) {
            StmtTag::Observe => Stmt::Observe(self.expr()),
            StmtTag::Let => Stmt::Let(self.declaration(), self.expr()),
            StmtTag::Eval => Stmt::Eval(self.expr()),
            StmtTag::Idiom => Stmt::Idiom(Kind::Idiom(self.input.id(&Idiom::ALL)), self.block()),
            StmtTag::SnippetIdiom => {
                Stmt::Idiom(Kind::Snippet(self.input.id(&Category::ALL)), self.block())
            }
            StmtTag::Snippet => self.snippet(),
            StmtTag::If => Stmt::If(self.expr(), self.block(), self.block()),
            StmtTag::Loop => Stmt::Loop(self.repeat().into()),
            StmtTag::Switch => Stmt::Switch(self.switch().into()),
            StmtTag::Try => Stmt::Try(
                self.block(),
                self.list(MAX_HANDLERS, |it| (it.declaration(), it.block())),
            ),
            StmtTag::Finally => {
                let body = self.block();
                // It is lowered twice.
                let before = self.nodes;
                let last = self.block();
                self.nodes += (self.nodes - before).min(MAX_NODES);
                Stmt::Finally(body, last)
            }
            StmtTag::Synchronized => Stmt::Synchronized(self.expr(), self.block()),
            StmtTag::Break => Stmt::Break(self.mention(Ty::INT)),
            StmtTag::Continue => Stmt::Continue(self.mention(Ty::INT)),
            StmtTag::Return => Stmt::Return(None),
            StmtTag::ReturnValue => Stmt::Return(Some(self.expr())),
            StmtTag::Throw => Stmt::Throw(self.expr()),
            StmtTag::Graph => Stmt::Graph(self.graph().into()),
            StmtTag::Endless => Stmt::Endless(self.expr(), self.block()),
            StmtTag::Collect => Stmt::Collect,
            StmtTag::Construct => Stmt::Construct {
                early: self.input.byte(),
            },
        }
    }

    fn snippet(&mut self) -> Stmt {
        self.nodes += LARGE_NODE;
        let result = self.declaration();
        let category = self.input.id(&Category::ALL);
        let choices = Bookmark {
            record: Record(self.input.bytes()),
            skipped: self.input.byte(),
        };
        let snippet = RecordedSnippet::decode(category, &mut choices.fields());
        Stmt::Snippet(result, snippet.into(), Num::ALL.map(|_| self.expr()).into())
    }

    fn repeat(&mut self) -> Loop {
        Loop {
            counter: self.declaration(),
            header: Header {
                start: self.expr(),
                relation: self.input.id(&Relation::ALL),
                limit: self.expr(),
                step: {
                    let arith = self.input.id(&Arith::ALL);
                    let num = self.input.id(&Num::ALL);
                    (arith, self.input.number(num))
                },
                layout: self.input.id(LAYOUTS),
                wrap: self.added(Self::wrap),
                is_unsigned: self.added(|it| it.input.flag()),
            },
            max_trips: self.size(),
            is_guarded: self.input.flag(),
            body: self.block(),
            last: self.list(1, Self::declaration).pop(),
        }
    }

    fn switch(&mut self) -> Switch {
        self.nodes += LARGE_NODE;
        Switch {
            selector: self.expr(),
            arms: self.list(MAX_ARMS, |it| Arm {
                key: it.input.signed() as i32,
                body: it.block(),
                falls_through: it.input.flag(),
            }),
            default: self.block(),
            is_table: self.input.flag(),
        }
    }

    fn graph(&mut self) -> Graph {
        self.nodes += LARGE_NODE;
        let jump = |it: &mut Self| Jump {
            on: it.expr(),
            targets: it.list(MAX_TARGETS, |it| it.input.byte().into()),
        };
        Graph {
            carried: self.list(MAX_CARRIED, |it| (it.declaration(), it.expr())),
            nodes: self.list(MAX_GRAPH_NODES, |it| Node {
                body: it.block(),
                jump: it.list(1, jump).pop(),
            }),
            fuel: self.size(),
        }
    }

    fn expr(&mut self) -> Expr {
        let read = |it: &mut Self| {
            let tag = it.input.id(OPERATIONS);
            let ty = it.ty();
            let op = it.op(tag, ty);
            let count =
                fixed_arity(tag, it.format).unwrap_or_else(|| it.input.count(MAX_PARAMETERS));
            Expr::new(op, ty, (0..count).map(|_| it.expr()).collect::<Vec<_>>())
        };
        self.node(read).unwrap_or_else(|| 0.into())
    }

    fn op(&mut self, tag: OpTag, ty: Ty) -> Op {
        let input = &mut *self.input;
        match tag {
            OpTag::Const => Op::Const(input.number(ty.num().unwrap_or(Num::Int))),
            OpTag::Local => Op::Local(self.mention(ty)),
            OpTag::Null => Op::Null,
            OpTag::Text => Op::Text(input.id(TEXTS)),
            OpTag::WarmCalls => Op::WarmCalls,
            OpTag::Field => Op::Field(self.field()),
            OpTag::Element => Op::Element,
            OpTag::Set => Op::Set,
            OpTag::Update => Op::Update(input.id(&Arith::ALL)),
            OpTag::PostAdd => Op::PostAdd(input.signed() as i16),
            OpTag::Arith => Op::Arith(input.id(&Arith::ALL)),
            OpTag::Swapped => Op::Swapped(input.id(&Arith::ALL)),
            OpTag::Negate => Op::Negate,
            OpTag::Cast => Op::Cast(input.id(&Prim::ALL)),
            OpTag::Compare => Op::Compare(input.id(COMPARES)),
            OpTag::Mix => Op::Mix,
            OpTag::Then => Op::Then,
            OpTag::Select => Op::Select,
            OpTag::Is => Op::Is(input.id(&Relation::ALL)),
            OpTag::And => Op::And,
            OpTag::Or => Op::Or,
            OpTag::Not => Op::Not,
            OpTag::Length => Op::Length,
            OpTag::InstanceOf => Op::InstanceOf(self.class()),
            OpTag::CheckCast => Op::CheckCast(self.class()),
            OpTag::NewArray => Op::NewArray(self.ty()),
            OpTag::CloneArray => Op::CloneArray,
            OpTag::NewValueArray => {
                Op::NewValueArray(self.class(), self.input.id(&ArrayLayout::ALL))
            }
            OpTag::CloneObject => Op::CloneObject(self.class()),
            OpTag::TypeSwitch => Op::TypeSwitch([(); 4].map(|()| self.class())),
            OpTag::Repeat => Op::Repeat(input.unsigned() as u16),
            OpTag::Previous => Op::Previous,
            OpTag::New => Op::New(self.class()),
            OpTag::Call => Op::Call(MethodId(input.byte().into())),
            OpTag::Recurse => Op::Recurse,
            OpTag::Dispatch => Op::Dispatch(self.selector()),
            OpTag::Super => Op::Super(self.selector()),
            OpTag::Lambda => Op::Lambda(MethodId(input.byte().into())),
            // Repairing makes a plain value of an entry that is reserved.
            OpTag::Entry => Entry::with_id(input.unsigned()).map_or(Op::Null, Op::Entry),
            OpTag::Library => {
                let id = input.unsigned() % functions().len() as u64;
                Op::Library(functions()[id as usize])
            }
        }
    }

    fn field(&mut self) -> Field {
        let role = self.input.id(ROLES);
        let owner = self.class();
        let ty = self.ty();
        let flags = self.input.byte();
        Field {
            owner,
            role,
            ty,
            index: flags >> 1,
            is_volatile: flags & 1 == 1,
        }
    }
}
