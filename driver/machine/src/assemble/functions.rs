//! Compiling the functions of a module in parallel, and placing their code.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use isogloss_ir::{Diagnostic, Diagnostics, Location, Op, Text};
use isogloss_llvm::ops::Func;

use super::{Assembler, alignment_of};
use crate::code::{Code, Reference, Workspace};
use crate::image::{Binding, Position, RelocationKind, RelocationTarget, SectionId, SectionKind, SymbolId};
use crate::stubs::{self, CallStub};
use crate::symbols::is_defined;
use crate::tables::{Described, ExceptionInfo, Frame, FrameLayout, Handlers};
use crate::translate::{CompiledFunction, Surroundings, compile_function};
use crate::unsupported::Fallible;

const CODE_SECTION: &str = ".text";
const STUB_ALIGNMENT: u64 = 16;

impl<'a> Assembler<'_, 'a> {
    pub(super) fn add_functions(&mut self, errors: &mut Diagnostics) {
        let functions: Vec<Func<'a>> =
            self.module.children().filter(|&op| is_defined(op)).filter_map(Op::cast).collect();
        for (&function, compiled) in functions.iter().zip(self.compile_in_parallel(&functions)) {
            let placed = compiled.and_then(|it| self.add_function(function, it).map_err(|why| why.at(*function)));
            if let Err(error) = placed {
                errors.push(error);
            }
        }
    }

    /// The outcome for each of `functions`, in their order.
    fn compile_in_parallel(&self, functions: &[Func<'a>]) -> Vec<Result<CompiledFunction<'a>, Diagnostic>> {
        let surroundings = Surroundings::new(self.module, self.backend, &self.symbols);
        // The largest come first, so that no thread starts a long job when the others are nearly done.
        let mut queue: Vec<usize> = (0..functions.len()).collect();
        queue.sort_by_cached_key(|&position| Reverse(functions[position].body().blocks().count()));
        let next = AtomicUsize::new(0);
        let backend = self.backend;
        let work = |()| {
            let mut workspace = Workspace::new(backend);
            let mut done = Vec::new();
            while let Some(&position) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                done.push((position, compile_function(functions[position], &surroundings, &mut workspace)));
            }
            done
        };
        let thread_count = std::thread::available_parallelism().map_or(1, usize::from).min(functions.len());
        let mut outcomes: Vec<_> =
            self.module.context().map(vec![(); thread_count], work).into_iter().flatten().collect();
        outcomes.sort_unstable_by_key(|&(position, _)| position);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn add_function(&mut self, function: Func<'a>, compiled: CompiledFunction<'a>) -> Fallible<()> {
        let CompiledFunction { mut code, exceptions, lines, self_register } = compiled;
        let (symbol, section) =
            (self.symbols.of(*function).id, self.section_for(*function, CODE_SECTION, SectionKind::Code)?);
        code.alignment = code.alignment.max(alignment_of(*function)?.unwrap_or(1));
        let handlers = self.add_exception_table(&exceptions, &code, self.comdat(*function)?);
        let start = self.add_code(symbol, section, code, handlers);
        self.lines.extend(lines.map(|lines| Described { symbol, start, lines }));
        if let Some(register) = self_register {
            let stub = self.image.sections[section].size.next_multiple_of(STUB_ALIGNMENT);
            let code = stubs::take_swift_self(self.backend.architecture, register, start.offset as i64 - stub as i64);
            self.define(symbol, section, &code, code.len() as u64, STUB_ALIGNMENT);
        }
        Ok(())
    }

    /// Defines `symbol` as a function that is not in the IR.
    pub(crate) fn add_generated_code(&mut self, symbol: SymbolId, code: Code) {
        let section = self.section(CODE_SECTION.as_bytes(), SectionKind::Code, None);
        self.add_code(symbol, section, code, None);
    }

    fn add_code(&mut self, symbol: SymbolId, section: SectionId, code: Code, handlers: Option<Handlers>) -> Position {
        let start = self.define(symbol, section, &code.bytes, code.bytes.len() as u64, code.alignment);
        let location = self.image.symbols[symbol].location.clone();
        for relocation in code.relocations {
            let target = RelocationTarget::Symbol(self.symbol_for(relocation.target, &location));
            let field = Position { section, offset: start.offset + u64::from(relocation.offset) };
            self.relocate(field, relocation.kind, target, relocation.addend);
        }
        self.frames.extend(code.frame.map(|layout| Frame {
            code: start,
            layout: FrameLayout::Compiled(layout),
            handlers,
        }));
        start
    }

    /// `user` is where the code is that has the reference.
    fn symbol_for(&mut self, reference: Reference, user: &Location) -> SymbolId {
        if let Reference::Symbol(symbol) = reference {
            return symbol;
        }
        if let Some(&known) = self.added_symbols.get(&reference) {
            return known;
        }
        let symbol = match reference {
            Reference::Symbol(symbol) => symbol,
            // A local symbol of the module that has the same name is something else.
            Reference::Library(name) => match self.symbols.named(&name.into()) {
                Some(declared) if self.image.symbols[declared.id].binding != Binding::Local => declared.id,
                _ => self.add_symbol(name, Binding::Global, user),
            },
            Reference::Stub(stub) => self.add_stub(stub, user),
        };
        self.added_symbols.insert(reference, symbol);
        symbol
    }

    fn add_stub(&mut self, stub: CallStub, user: &Location) -> SymbolId {
        let symbol = self.add_symbol(&stub.name(), Binding::Local, user);
        let (section, code) = (self.section(CODE_SECTION.as_bytes(), SectionKind::Code, None), stub.code());
        let start = self.define(symbol, section, &code, code.len() as u64, STUB_ALIGNMENT);
        if let Some(rules) = stub.frame_rules() {
            let layout = FrameLayout::Stated { size: code.len() as u32, rules };
            self.frames.push(Frame { code: start, layout, handlers: None });
        }
        symbol
    }

    /// Adds the table for a function that has landing pads.
    fn add_exception_table(
        &mut self,
        exceptions: &ExceptionInfo,
        code: &Code,
        comdat: Option<&Text>,
    ) -> Option<Handlers> {
        let personality = self.address_word(exceptions.personality?);
        let table = exceptions.table(&code.calls);
        let section = self.section(b".gcc_except_table", SectionKind::ReadOnly, comdat);
        let start = self.image.sections[section].append(&table.bytes, table.bytes.len() as u64, 4);
        for entry in table.type_entries {
            let (field, word) = (Position { section, offset: start + entry.offset }, self.address_word(entry.symbol));
            self.relocate(
                field,
                RelocationKind::Relative32,
                RelocationTarget::Section(word.section),
                word.offset as i64,
            );
        }
        Some(Handlers { personality, table: Position { section, offset: start } })
    }

    /// A word that holds the address of `symbol`. A read-only table can then refer to a symbol of another library.
    fn address_word(&mut self, symbol: SymbolId) -> Position {
        if let Some(&known) = self.address_words.get(&symbol) {
            return known;
        }
        let section = self.section(b".data.rel.ro", SectionKind::Relocated, None);
        let word = self.add_address(section, symbol);
        self.address_words.insert(symbol, word);
        word
    }
}
