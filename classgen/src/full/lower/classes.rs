//! One class file: its flags and fields, the members that its kind implies, and its methods.

use jitfuzz_classfile::{
    Access, Attribute, BootstrapMethod, ClassFile, Constant, ConstantPool, FrameLocals, HandleKind,
    Opcode::*, RecordComponent, VerificationType,
};

use super::{Lowering, Names, Setting};
use crate::asm::Assembler;
use crate::full::tree::{
    Class, ClassKind, Declaration, ENUM_CONSTANTS, Method, MethodId, Modifier, Purpose, Ty, Unit,
};
use crate::{BuildError, ClassVersion, Library};

const OBJECT_METHODS: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/TypeDescriptor;\
    Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object;";
const ENUM_CONSTRUCTOR: &str = "(Ljava/lang/String;I)V";

/// `None` for a class that is to be missing.
pub(super) fn lower<'a>(
    unit: &'a Unit,
    setting: Setting<'a>,
    names: &'a Names,
    class: Class,
) -> Result<Option<ClassFile>, BuildError> {
    let declaration = unit.declarations.of(class);
    if declaration.kind == ClassKind::Missing {
        return Ok(None);
    }
    let out = Assembler::new(
        setting.version,
        names.class(class),
        names.superclass(declaration),
    );
    let mut it = ClassLowering {
        out,
        unit,
        setting,
        names,
        class,
        declaration,
    };
    it.heading();
    it.fields();
    it.implied_methods()?;
    for (id, method) in unit.methods_of(class) {
        it.method(&unit.method_name(id), names.method(id), Some(id), method)?;
    }
    if class == Class::Main {
        setting.driver.add_main(&mut it.out)?;
    }
    Ok(Some(it.finish()))
}

struct ClassLowering<'a> {
    out: Assembler<'a>,
    unit: &'a Unit,
    setting: Setting<'a>,
    names: &'a Names,
    class: Class,
    declaration: &'a Declaration,
}

fn access<const N: usize>(flags: [(bool, Access); N]) -> Access {
    flags
        .into_iter()
        .filter(|(is_set, _)| *is_set)
        .fold(Access(0), |access, (_, flag)| access | flag)
}

/// An attribute that lists texts. Each is followed by `suffix`.
fn listing(pool: &mut ConstantPool, name: &str, texts: &[&str], suffix: &[u8]) -> Attribute {
    let mut bytes = Vec::from((texts.len() as u16).to_be_bytes());
    for text in texts {
        bytes.extend(pool.add_utf8(text).0.to_be_bytes().iter().chain(suffix));
    }
    Attribute {
        name: name.into(),
        bytes,
    }
}

/// One of the JDK's internal annotations, which has no elements.
fn annotation(pool: &mut ConstantPool, name: &str) -> Attribute {
    listing(
        pool,
        "RuntimeVisibleAnnotations",
        &[&format!("Ljdk/internal/vm/annotation/{name};")],
        &[0, 0],
    )
}

impl<'a> ClassLowering<'a> {
    fn heading(&mut self) {
        let Self {
            unit,
            names,
            declaration: it,
            ..
        } = *self;
        for &other in &unit.classes {
            for supertype in [unit.declarations.of(other).parent]
                .into_iter()
                .chain(unit.interfaces_of(other))
            {
                self.out
                    .assume_subtype(names.class(other), names.class(supertype));
            }
        }
        for interface in unit.interfaces_of(self.class) {
            self.out.implement(names.class(interface));
        }
        if it.has(Modifier::Cloneable) {
            self.out.implement("java/lang/Cloneable");
        }
        self.out.access(access([
            (it.is_linkable(), Access::PUBLIC),
            (it.is_interface(), Access::INTERFACE | Access::ABSTRACT),
            (
                !it.is_interface() && !it.has(Modifier::Value),
                Access::IDENTITY,
            ),
            (it.has(Modifier::Abstract), Access::ABSTRACT),
            (it.has(Modifier::Final), Access::FINAL),
            (it.kind == ClassKind::Enum, Access::ENUM),
        ]));
        let file = self.out.class_file();
        let permitted = Vec::from_iter(
            unit.permitted(self.class)
                .into_iter()
                .map(|it| names.class(it).into()),
        );
        file.permitted_subclasses = Some(permitted).filter(|it| !it.is_empty());
        if it.has(Modifier::LooselyConsistent) {
            file.attributes
                .push(annotation(&mut file.pool, "LooselyConsistentValue"));
        }
    }

    fn fields(&mut self) {
        let Self {
            unit,
            names,
            class,
            declaration: it,
            ..
        } = *self;
        let is_record = it.kind == ClassKind::Record;
        self.out.class_file().is_record = is_record;
        for component in it.components.iter().filter(|_| it.kind != ClassKind::Enum) {
            let (name, descriptor) = (
                component.field.to_string(),
                names.descriptor(component.field.ty),
            );
            let flags = access([
                (
                    true,
                    if is_record {
                        Access::PRIVATE
                    } else {
                        Access::PUBLIC
                    },
                ),
                (component.is_final, Access::FINAL),
                (component.field.is_volatile, Access::VOLATILE),
                (it.has(Modifier::Value), Access::STRICT_INIT),
            ]);
            self.out.field(flags, &name, descriptor);
            let file = self.out.class_file();
            if let Some(field) = file.fields.last_mut().filter(|_| component.is_null_free) {
                field
                    .attributes
                    .push(annotation(&mut file.pool, "NullRestricted"));
            }
            if is_record {
                file.record_components.push(RecordComponent {
                    name,
                    descriptor: descriptor.into(),
                    attributes: Vec::new(),
                });
            }
        }
        for &field in unit.plain_fields(class) {
            let flags = access([
                (true, Access::PUBLIC),
                (field.is_static(), Access::STATIC),
                (field.is_volatile, Access::VOLATILE),
                (unit.is_final(field), Access::FINAL),
            ]);
            self.out
                .field(flags, &field.to_string(), names.descriptor(field.ty));
        }
        for constant in unit.constants.iter().filter(|_| class == Class::Main) {
            let flags = Access::PUBLIC | Access::STATIC | Access::FINAL;
            self.out
                .field(flags, constant.name, names.descriptor(constant.ty));
        }
    }

    fn implied_methods(&mut self) -> Result<(), BuildError> {
        let Self {
            unit,
            names,
            class,
            declaration: it,
            ..
        } = *self;
        for selector in unit.abstract_selectors(class) {
            self.out.abstract_method(
                &unit.declarations.method_name(selector),
                names.selector(selector),
            );
        }
        if it.kind == ClassKind::Enum {
            return self.enum_members();
        } else if !it.is_interface()
            && class != Class::Main
            && !unit.defines(class, Purpose::Constructor)
        {
            self.method(
                "<init>",
                names.constructor(class),
                None,
                &unit.empty_constructor(class),
            )?;
        }
        if it.kind == ClassKind::Record {
            self.record_members()?;
        }
        if it.has(Modifier::Cloneable) {
            self.out.method(
                Access::PUBLIC,
                &format!("clone{class}"),
                names.getter(Ty::Object(class)),
                |code| {
                    code.load(code.parameter(0)).invoke(
                        Invokespecial,
                        "java/lang/Object",
                        "clone",
                        "()Ljava/lang/Object;",
                    );
                    code.check_cast(names.class(class)).op(Areturn);
                },
            )?;
        }
        Ok(())
    }

    fn enum_members(&mut self) -> Result<(), BuildError> {
        let (name, names) = (self.names.class(self.class), self.names);
        let [one, all] = [Ty::Object, Ty::Objects].map(|ty| names.descriptor(ty(self.class)));
        let constant = Access::PUBLIC | Access::STATIC | Access::FINAL;
        (0..ENUM_CONSTANTS).for_each(|it| {
            self.out
                .field(constant | Access::ENUM, &format!("C{it}"), one)
        });
        self.out.field(constant, "$VALUES", all);
        self.out
            .method(Access::PRIVATE, "<init>", ENUM_CONSTRUCTOR, |code| {
                (0..3).for_each(|it| _ = code.load(code.parameter(it)));
                code.invoke(Invokespecial, "java/lang/Enum", "<init>", ENUM_CONSTRUCTOR)
                    .op(Return);
            })?;
        self.out.method(
            Access::PUBLIC | Access::STATIC,
            "values",
            names.getter(Ty::Objects(self.class)),
            |code| {
                code.field(Getstatic, name, "$VALUES", all).invoke(
                    Invokevirtual,
                    all,
                    "clone",
                    "()Ljava/lang/Object;",
                );
                code.check_cast(all).op(Areturn);
            },
        )?;
        self.out.method(Access::STATIC, "<clinit>", "()V", |code| {
            code.int(ENUM_CONSTANTS).new_array(all);
            for ordinal in 0..ENUM_CONSTANTS {
                let field = format!("C{ordinal}");
                code.op(Dup)
                    .int(ordinal)
                    .new_object(name)
                    .op(Dup)
                    .string(&field)
                    .int(ordinal);
                code.invoke(Invokespecial, name, "<init>", ENUM_CONSTRUCTOR);
                code.op(Dup).field(Putstatic, name, &field, one).op(Aastore);
            }
            code.field(Putstatic, name, "$VALUES", all).op(Return);
        })
    }

    fn record_members(&mut self) -> Result<(), BuildError> {
        let Self {
            names,
            class,
            declaration,
            ..
        } = *self;
        let name = names.class(class);
        let fields = Vec::from_iter(
            declaration
                .components
                .iter()
                .map(|it| (it.field.to_string(), it.field.ty)),
        );
        for (field, ty) in &fields {
            self.out
                .method(Access::PUBLIC, field, names.getter(*ty), |code| {
                    code.load(code.parameter(0))
                        .field(Getfield, name, field, names.descriptor(*ty))
                        .leave();
                })?;
        }
        let bootstrap = |pool: &mut ConstantPool| {
            let factory = pool.add_method(
                "java/lang/runtime/ObjectMethods",
                "bootstrap",
                OBJECT_METHODS,
            );
            let list = Vec::from_iter(fields.iter().map(|it| &*it.0)).join(";");
            let mut arguments = vec![pool.add_class(name), pool.add_string(&list)];
            for (field, ty) in &fields {
                let field = pool.add_field(name, field, names.descriptor(*ty));
                arguments.push(pool.add(Constant::MethodHandle(HandleKind::GetField, field)));
            }
            BootstrapMethod {
                handle: pool.add(Constant::MethodHandle(HandleKind::InvokeStatic, factory)),
                arguments,
            }
        };
        let [equals, hash_code] = names.record_sites(class);
        for (method, descriptor, site, operands) in [
            ("equals", "(Ljava/lang/Object;)Z", equals, 2),
            ("hashCode", "()I", hash_code, 1),
        ] {
            self.out
                .method(Access::PUBLIC | Access::FINAL, method, descriptor, |code| {
                    (0..operands).for_each(|it| _ = code.load(code.parameter(it)));
                    code.invoke_dynamic(method, site, bootstrap).op(Ireturn);
                })?;
        }
        Ok(())
    }

    fn method(
        &mut self,
        name: &str,
        descriptor: &'a str,
        id: Option<MethodId>,
        method: &Method,
    ) -> Result<(), BuildError> {
        let Self {
            unit,
            names,
            setting,
            ..
        } = *self;
        let signature = method.signature;
        let flags = access([
            (true, Access::PUBLIC),
            (signature.is_static(), Access::STATIC),
            (signature.is_synchronized, Access::SYNCHRONIZED),
        ]);
        self.out.method(flags, name, descriptor, |code| {
            Lowering {
                code,
                unit,
                names,
                setting,
                id,
                method,
                locals: Vec::new(),
                loops: Vec::new(),
            }
            .method();
        })?;
        if let Some(early) = method
            .early_components()
            .filter(|_| self.declaration.is_strict())
        {
            self.list_unset_fields(early);
        }
        Ok(())
    }

    /// Says in each frame of the latest constructor's prologue which strict fields are still to be set.
    fn list_unset_fields(&mut self, early: usize) {
        let is_value = self.declaration.has(Modifier::Value);
        let file = self.out.class_file();
        let late = self.declaration.components[early..]
            .iter()
            .filter(|it| is_value || it.is_null_free);
        let unset = late.map(|it| {
            file.pool
                .add_name_and_type(&it.field.to_string(), self.names.descriptor(it.field.ty))
        });
        let unset = Vec::from_iter(unset);
        let code = file
            .methods
            .last_mut()
            .and_then(|it| it.code.as_mut())
            .expect("it has just been added");
        for frame in &code.frames {
            if matches!(&frame.locals, FrameLocals::Full(locals) if locals.contains(&VerificationType::UninitializedThis))
            {
                code.unset_fields.insert(frame.bci, unset.clone());
            }
        }
    }

    fn finish(self) -> ClassFile {
        let Self {
            unit,
            names,
            setting,
            class,
            declaration,
            ..
        } = self;
        let mut file = self.out.finish();
        let needs = unit.needs();
        if setting.version == ClassVersion::V52 {
            // An older JVM then refuses the class and says why. It would otherwise throw in the middle of a run.
            file.version.major = setting.version.major() + (needs.since - Library::OLDEST);
        }
        if needs.is_preview() {
            file.version.major += setting.release.saturating_sub(needs.since);
            file.version.minor = u16::MAX;
            let is_preloaded = |&&it: &&Class| {
                // Otherwise a field would be null-free only if its class happened to be loaded already.
                let is_null_free = declaration
                    .components
                    .iter()
                    .any(|one| one.is_null_free && one.field.ty == Ty::Object(it));
                let is_left_out = unit.declarations.of(it).has(Modifier::NotPreloaded)
                    || declaration.has(Modifier::PreloadsNothing);
                it != class
                    && unit.declarations.is_flattenable(Ty::Object(it))
                    && (is_null_free || !is_left_out)
            };
            let descriptors = file
                .fields
                .iter()
                .map(|it| &it.descriptor)
                .chain(file.methods.iter().map(|it| &it.descriptor));
            let values = unit
                .classes
                .iter()
                .filter(is_preloaded)
                .map(|&it| names.descriptor(Ty::Object(it)));
            let values = Vec::from_iter(
                values.filter(|value| descriptors.clone().any(|it| it.contains(value))),
            );
            if !values.is_empty() {
                file.attributes
                    .push(listing(&mut file.pool, "LoadableDescriptors", &values, &[]));
            }
        }
        file
    }
}
