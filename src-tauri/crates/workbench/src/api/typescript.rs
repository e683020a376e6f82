//! Collects the types, constants and commands that the window needs, as TypeScript.

use std::collections::BTreeMap;

use serde_json::Value;
use ts_rs::{Config, TS, TypeVisitor};

const HEADER: &str =
    "// Generated from the workbench's api/ by `UPDATE=1 cargo test --workspace generated`.";

pub struct Bindings {
    config: Config,
    declarations_by_name: BTreeMap<String, String>,
    constants: Vec<String>,
    commands: Vec<String>,
}

impl Bindings {
    pub fn new() -> Self {
        Self {
            config: Config::from_env(),
            declarations_by_name: BTreeMap::new(),
            constants: Vec::new(),
            commands: Vec::new(),
        }
    }

    /// Also declares it, and all that it refers to.
    pub fn type_of<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    pub fn add_constant(&mut self, name: &str, value: Value) {
        self.constants.push(format!("export const {name} = {value} as const;\n"));
    }

    /// `input` has each argument's name and type.
    pub fn add_command(&mut self, name: &str, input: &[(&str, String)], output: &str) {
        let fields: Vec<_> =
            input.iter().map(|(field, type_)| format!("{field}: {type_}")).collect();
        let input = fields.join("; ");
        self.commands
            .push(format!("  \"{name}\": {{ input: {{ {input} }}; output: {output} }};\n"));
    }

    pub fn source(&self) -> String {
        let mut source = format!("{HEADER}\n\n{}\n", self.constants.concat());
        for declaration in self.declarations_by_name.values() {
            source += &format!("export {declaration}\n\n");
        }
        source + &format!("export interface Commands {{\n{}}}\n", self.commands.concat())
    }
}

impl TypeVisitor for Bindings {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_named = T::output_path().is_some();
        if is_named {
            let (name, declaration) = (T::ident(&self.config), T::decl(&self.config));
            if let Some(known) = self.declarations_by_name.get(&name) {
                assert_eq!(*known, declaration, "two types are named {name}");
                return;
            }
            self.declarations_by_name.insert(name, declaration);
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}
