//! Makes an interpreter's function table fill on demand.
//!
//! CPython and QuickJS are linked as shared libraries, which copy their function pointers into one
//! imported table whenever they are instantiated. For CPython that is 5,000 pointers and half of a
//! run, while a policy calls a few hundred. Wasmtime fills a table lazily only if its module defines
//! it. So the interpreter gets a table of its own, and every indirect call through the shared table
//! first copies its entry over if that is still null.

use anyhow::{Context, Result, bail};
use wasm_encoder::{
    BlockType, ComponentSectionId, ConstExpr, ElementSection, Elements, Encode, Function,
    InstructionSink, RefType, SectionId, TableType,
};
use wasmparser::{ElementItems, ElementKind, FunctionBody, Operator, Parser, Payload, TypeRef};

use crate::sections::Sections;

const SHARED_TABLE_NAME: &str = "__indirect_function_table";
const SHARED_TABLE: u32 = 0;
const OWN_TABLE: u32 = 1;
/// Holds `fill`, where every module can reach it. It is C's null pointer, so no other function is
/// there, and calling a null pointer still traps: no C function has `fill`'s type.
const FILL_SLOT: i32 = 0;
/// `(i32) -> i32`, encoded.
const GUARD_TYPE: &[u8] = &[0x60, 1, 0x7f, 1, 0x7f];
/// `(i32) -> (i32, i32)`, encoded.
const FILL_TYPE: &[u8] = &[0x60, 1, 0x7f, 2, 0x7f, 0x7f];

pub(crate) fn rewrite(component: &[u8]) -> Result<Vec<u8>> {
    let mut sections = Sections::parse(component)?;
    for nested in sections.all_mut(ComponentSectionId::Component.into()) {
        *nested = rewrite(nested)?;
    }
    let mut libraries = Vec::new();
    for module in sections.all_mut(ComponentSectionId::CoreModule.into()) {
        libraries.extend(Library::parse(module)?.map(|library| (module, library)));
    }
    libraries.sort_by_key(|(_, library)| library.pointers.as_ref().map(|it| it.functions.len()));
    // Without an interpreter to give `fill`, no entry is missing and the guards never call it.
    for (rank, (module, library)) in libraries.into_iter().rev().enumerate() {
        *module = library.rewrite(module, rank == 0)?;
    }
    Ok(sections.encode())
}

/// A core module that uses the shared table, and no other.
#[derive(Default)]
struct Library {
    types: u32,
    functions: u32,
    /// The code section's entries, each indirect call with its guard.
    guarded_code: Vec<u8>,
    pointers: Option<Pointers>,
}

/// A library's one element segment.
struct Pointers {
    /// The global that says where they start in the shared table.
    base: u32,
    functions: Vec<u32>,
}

impl Library {
    fn parse(module: &[u8]) -> Result<Option<Self>> {
        let (mut library, mut tables, mut bodies) = (Self::default(), Vec::new(), Vec::new());
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::TypeSection(types) => library.types = types.count(),
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        let import = import?;
                        match import.ty {
                            TypeRef::Func(_) => library.functions += 1,
                            TypeRef::Table(_) => tables.push(import.name),
                            _ => {}
                        }
                    }
                }
                Payload::FunctionSection(functions) => library.functions += functions.count(),
                Payload::TableSection(_) if tables.contains(&SHARED_TABLE_NAME) => {
                    bail!("a library has a table of its own")
                }
                Payload::ElementSection(segments) if segments.count() == 1 => {
                    library.pointers =
                        Pointers::parse(segments.into_iter().next().context("no segment")??)?;
                }
                Payload::CodeSectionEntry(body) => bodies.push(body),
                _ => {}
            }
        }
        if tables != [SHARED_TABLE_NAME] || bodies.is_empty() {
            return Ok(None);
        }
        for body in bodies {
            guard_calls(&body, library.functions)?.encode(&mut library.guarded_code);
        }
        Ok(Some(library))
    }

    /// New types and functions go last, so that no index changes.
    fn rewrite(self, module: &[u8], is_interpreter: bool) -> Result<Vec<u8>> {
        let mut sections = Sections::parse(module)?;
        let (guard_type, fill_type, fill_index) = (self.types, self.types + 1, self.functions + 1);
        sections.push_entry(SectionId::Type, GUARD_TYPE)?;
        sections.push_entry(SectionId::Type, FILL_TYPE)?;
        sections.replace_entries(SectionId::Code, &self.guarded_code)?;
        sections.push_entry(SectionId::Function, &encoded(guard_type))?;
        sections.push_entry(SectionId::Code, &encoded(guard(fill_type)))?;

        if let Some(Pointers { base, functions }) = self.pointers.filter(|_| is_interpreter) {
            sections.push_entry(SectionId::Function, &encoded(fill_type))?;
            sections.push_entry(SectionId::Code, &encoded(fill(base)))?;
            let size = functions.len() as u64;
            let table = TableType {
                element_type: RefType::FUNCREF,
                table64: false,
                minimum: size,
                maximum: Some(size),
                shared: false,
            };
            sections.insert_after(
                SectionId::Function,
                SectionId::Table,
                [encoded(1u32), encoded(table)].concat(),
            )?;
            // Wasmtime gives up on laziness at the first segment for an imported table.
            let mut segments = ElementSection::new();
            segments.active(
                Some(OWN_TABLE),
                &ConstExpr::i32_const(0),
                Elements::Functions(functions.into()),
            );
            segments.active(
                None,
                &ConstExpr::i32_const(FILL_SLOT),
                Elements::Functions(vec![fill_index].into()),
            );
            sections.replace(SectionId::Element, segments)?;
        }
        Ok(sections.encode())
    }
}

impl Pointers {
    fn parse(segment: wasmparser::Element<'_>) -> Result<Option<Self>> {
        let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(functions)) =
            (segment.kind, segment.items)
        else {
            return Ok(None);
        };
        let offset = offset_expr
            .get_operators_reader()
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        let [Operator::GlobalGet { global_index: base }, Operator::End] = offset[..] else {
            return Ok(None);
        };
        Ok(Some(Self {
            base,
            functions: functions.into_iter().collect::<Result<_, _>>()?,
        }))
    }
}

fn guard_calls(body: &FunctionBody<'_>, guard: u32) -> Result<Vec<u8>> {
    let (bytes, start) = (body.as_bytes(), body.range().start);
    let (mut guarded, mut copied) = (Vec::new(), 0);
    for operator in body.get_operators_reader()?.into_iter_with_offsets() {
        if let (Operator::CallIndirect { .. } | Operator::ReturnCallIndirect { .. }, offset) =
            operator?
        {
            let offset = usize::try_from(offset - start)?;
            guarded.extend(&bytes[copied..offset]);
            InstructionSink::new(&mut guarded).call(guard);
            copied = offset;
        }
    }
    guarded.extend(&bytes[copied..]);
    Ok(guarded)
}

/// Takes a function pointer, makes sure that its entry is there, and gives it back.
fn guard(fill_type: u32) -> Function {
    let mut function = Function::new([]);
    let mut code = function.instructions();
    code.local_get(0)
        .table_get(SHARED_TABLE)
        .ref_is_null()
        .if_(BlockType::Empty);
    code.local_get(0)
        .i32_const(FILL_SLOT)
        .call_indirect(SHARED_TABLE, fill_type)
        .drop()
        .drop();
    code.end().local_get(0).end();
    function
}

/// Copies one entry. For a pointer that is not the interpreter's it traps, as the call would have.
fn fill(base: u32) -> Function {
    let mut function = Function::new([]);
    let mut code = function.instructions();
    code.local_get(0)
        .local_get(0)
        .global_get(base)
        .i32_sub()
        .table_get(OWN_TABLE)
        .table_set(SHARED_TABLE);
    code.i32_const(0).i32_const(0).end();
    function
}

fn encoded(value: impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}
