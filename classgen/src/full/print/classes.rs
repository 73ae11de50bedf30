//! Classes and their members as text.

use std::borrow::Cow;

use super::Printer;
use crate::full::tree::{
    Class, ClassKind, Construction, Declaration, ENUM_CONSTANTS, Encoding, Method, MethodId,
    Modifier, Purpose, Selector, Setting,
};

const ANNOTATIONS: &str = "jdk/internal/vm/annotation";

fn words<const N: usize>(options: [(bool, &str); N]) -> String {
    options
        .into_iter()
        .filter_map(|(is_set, word)| is_set.then_some(word))
        .collect()
}

impl<'u> Printer<'u> {
    pub(super) fn class(&mut self, class: Class) {
        let unit = self.source.unit;
        let declaration = unit.declarations.of(class);
        self.line(self.class_heading(class, declaration));
        self.indented(|it| {
            it.fields(class, declaration);
            it.implied_methods(class, declaration);
            unit.methods_of(class)
                .for_each(|(id, method)| it.method(id, method));
            if class == Class::Main {
                unit.classes
                    .iter()
                    .skip(1)
                    .for_each(|&nested| it.class(nested));
            }
            if class == Class::Main && it.is_java {
                it.support
                    .take()
                    .into_iter()
                    .chain(it.source.driver.java_main())
                    .for_each(|line| it.line(line));
            }
        });
        self.line("}");
    }

    fn annotation(&self, is_set: bool, name: &str) -> String {
        match is_set {
            true => format!("@{} ", self.imported(&format!("{ANNOTATIONS}/{name}"))),
            false => String::new(),
        }
    }

    fn class_heading(&self, class: Class, it: &Declaration) -> String {
        let unit = self.source.unit;
        let interfaces = unit.interfaces_of(class);
        let is_sealed = !unit.permitted(class).is_empty();
        let is_permitted = interfaces
            .iter()
            .chain([&it.parent])
            .any(|&it| unit.permitted(it).contains(&class));
        let is_class = !matches!(
            it.kind,
            ClassKind::Interface | ClassKind::Record | ClassKind::Enum
        );
        let mut heading = self.annotation(
            it.has(Modifier::LooselyConsistent),
            "LooselyConsistentValue",
        );
        heading += &words([
            (class == Class::Main, "public "),
            (class != Class::Main && is_class, "static "),
            (it.has(Modifier::Abstract), "abstract "),
            (
                it.has(Modifier::Final) && is_class && !it.has(Modifier::Value),
                "final ",
            ),
            (is_sealed, "sealed "),
            (
                is_permitted && !is_sealed && !it.has(Modifier::Final),
                "non-sealed ",
            ),
            (it.has(Modifier::Value), "value "),
            (is_class, "class "),
            (it.kind == ClassKind::Interface, "interface "),
            (it.kind == ClassKind::Record, "record "),
            (it.kind == ClassKind::Enum, "enum "),
        ]);
        heading += &self.class_name(class);
        if it.kind == ClassKind::Record {
            let components = it
                .components
                .iter()
                .map(|it| format!("{} {}", self.type_name(it.field.ty), it.field));
            heading += &format!("({})", Vec::from_iter(components).join(", "));
        }
        if it.parent != Class::Object {
            heading += &format!(" extends {}", self.class_name(it.parent));
        }
        let mut interfaces = Vec::from_iter(interfaces.into_iter().map(|it| self.class_name(it)));
        interfaces.extend(it.has(Modifier::Cloneable).then(|| "Cloneable".into()));
        if !interfaces.is_empty() {
            let keyword = if it.is_interface() {
                "extends"
            } else {
                "implements"
            };
            heading += &format!(" {keyword} {}", interfaces.join(", "));
        }
        let is_preview = !self.is_java && unit.needs().is_preview();
        let note = words([
            (it.kind == ClassKind::Missing, " // missing"),
            (
                it.kind == ClassKind::Inaccessible,
                " // private to another package",
            ),
            (
                is_preview && it.has(Modifier::NotPreloaded),
                " // in no LoadableDescriptors",
            ),
            (
                is_preview && it.has(Modifier::PreloadsNothing),
                " // has no LoadableDescriptors",
            ),
        ]);
        format!("{heading} {{{note}")
    }

    fn fields(&mut self, class: Class, declaration: &Declaration) {
        let unit = self.source.unit;
        if declaration.kind == ClassKind::Enum {
            self.line(
                Vec::from_iter((0..ENUM_CONSTANTS).map(|it| format!("C{it}"))).join(", ") + ";",
            );
        }
        for it in declaration
            .components
            .iter()
            .filter(|_| declaration.kind == ClassKind::Class)
        {
            let flags = words([
                (it.is_final && !declaration.has(Modifier::Value), "final "),
                (it.field.is_volatile, "volatile "),
            ]);
            let annotation = self.annotation(it.is_null_free, "NullRestricted");
            self.line(format!(
                "{annotation}{flags}{} {};",
                self.type_name(it.field.ty),
                it.field
            ));
        }
        for &field in unit.plain_fields(class) {
            let flags = words([
                (field.is_static(), "static "),
                (unit.is_final(field), "final "),
                (field.is_volatile, "volatile "),
            ]);
            self.line(format!("{flags}{} {field};", self.type_name(field.ty)));
        }
        for constant in unit.constants.iter().filter(|_| class == Class::Main) {
            self.line(format!(
                "static final {} {};",
                self.type_name(constant.ty),
                constant.name
            ));
        }
    }

    fn implied_methods(&mut self, class: Class, declaration: &Declaration) {
        let unit = self.source.unit;
        for selector in unit.abstract_selectors(class) {
            let flags = words([(!declaration.is_interface(), "public abstract ")]);
            self.line(format!("{flags}{};", self.selector_heading(selector)));
        }
        let needs_constructor = declaration.kind == ClassKind::Class && class != Class::Main;
        if needs_constructor
            && (self.is_java || class.is_declared())
            && !unit.defines(class, Purpose::Constructor)
        {
            self.empty_constructor(class);
        }
        if declaration.has(Modifier::Cloneable) {
            let body = format!(
                "try {{ return ({class}) super.clone(); }} catch (CloneNotSupportedException e) {{ throw new Error(e); }}"
            );
            self.line(format!("{class} clone{class}() {{ {body} }}"));
        }
        for &selector in unit
            .selectors
            .iter()
            .filter(|_| self.is_java)
            .collect::<Vec<_>>()
        {
            // A class file may lack a method that is never called on it.
            if unit.lacks(class, selector)
                && unit
                    .classes
                    .contains(&unit.declarations.method(selector).owner)
            {
                self.line(format!(
                    "public {} {{ throw new AbstractMethodError(); }}",
                    self.selector_heading(selector)
                ));
            }
        }
    }

    fn selector_heading(&self, selector: Selector) -> String {
        let classes = &self.source.unit.declarations;
        let method = classes.method(selector);
        let parameters = (0..)
            .zip(&method.parameters)
            .map(|(index, &ty)| format!("{} x{index}", self.type_name(ty)));
        format!(
            "{} {}({})",
            self.type_name(method.result),
            classes.method_name(selector),
            Vec::from_iter(parameters).join(", ")
        )
    }

    /// It takes one line.
    fn empty_constructor(&mut self, class: Class) {
        let constructor = self.source.unit.empty_constructor(class);
        self.method = Cow::Owned(constructor);
        let body = String::from_iter(self.begin_constructor().into_iter().map(|it| it + " "));
        self.line(format!("{} {{ {body}}}", self.method_heading("")));
    }

    fn method_heading(&self, name: &str) -> String {
        let signature = self.method.signature;
        let parameters = Vec::from_iter(
            self.method
                .declared_parameters()
                .iter()
                .map(|&var| self.declaration(var)),
        )
        .join(", ");
        let flags = words([
            (signature.is_static(), "static "),
            (!signature.is_static() && self.is_java, "public "),
            (
                self.source
                    .unit
                    .declarations
                    .of(signature.owner)
                    .is_interface(),
                "default ",
            ),
            (signature.is_synchronized, "synchronized "),
        ]);
        match signature.purpose {
            Purpose::Initializer => "static".into(),
            Purpose::Constructor => format!("{}({parameters})", self.class_name(signature.owner)),
            _ => format!(
                "{flags}{} {name}({parameters})",
                self.type_name(signature.result)
            ),
        }
    }

    fn method(&mut self, id: MethodId, method: &'u Method) {
        (self.id, self.method) = (id, Cow::Borrowed(method));
        let purpose = method.signature.purpose;
        let note = match method.signature.encoding {
            _ if self.is_java => "",
            Encoding::Shortest => "",
            Encoding::WideLocals => " // with `wide` locals",
            Encoding::WideOperands => " // with goto_w, jsr_w and ldc_w",
            Encoding::Padded => " // with a nop before each statement",
        };
        self.line(format!(
            "{} {{{note}",
            self.method_heading(&self.source.unit.method_name(id))
        ));
        self.indented(|it| {
            if purpose == Purpose::Constructor {
                it.begin_constructor()
                    .into_iter()
                    .for_each(|line| it.line(line));
            }
            it.stmts(&method.body, purpose != Purpose::Initializer);
        });
        self.line("}");
    }

    /// The statements before a constructor's body.
    fn begin_constructor(&self) -> Vec<String> {
        let mut steps = self
            .source
            .unit
            .declarations
            .begin_construction(&self.method);
        // Java implies a first `super();`, but in a value class a last one.
        let class = self
            .source
            .unit
            .declarations
            .of(self.method.signature.owner);
        let is_implied = !class.has(Modifier::Value)
            || class.kind == ClassKind::Record
            || self.method.body.is_empty();
        steps
            .parent
            .take_if(|arguments| arguments.is_empty() && steps.before.is_empty() && is_implied);
        self.construct(steps)
    }

    pub(super) fn construct(&self, steps: Construction<'_>) -> Vec<String> {
        let parent = steps.parent.map(|arguments| {
            let arguments = Vec::from_iter(arguments.iter().map(|&it| self.var(it)));
            format!("super({});", arguments.join(", "))
        });
        let before = self.set_components(steps.before);
        before
            .chain(parent)
            .chain(self.set_components(steps.after))
            .collect()
    }

    fn set_components(&self, mut settings: Vec<Setting>) -> impl Iterator<Item = String> {
        // javac's frames lose a null-free field that is set before a branch, as a `boolean` needs.
        settings.sort_by_key(|it| self.is_java && it.is_null_free);
        settings.into_iter().map(|it| {
            format!(
                "this.{} = {};",
                it.field,
                self.stored(it.field.ty, &it.value)
            )
        })
    }
}
