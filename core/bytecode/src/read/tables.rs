//! The sections of a file, and the tables that its ops refer to.

use std::sync::atomic::{AtomicU64, Ordering};

use isogloss_ir::__private::{FragmentParser, expansion_limit};
use isogloss_ir::attributes::{Resource, ResourceEntry};
use isogloss_ir::{Context, Ir, Source, Verdict};

use super::entries::Entries;
use super::headers::OpKind;
use crate::wire::{Input, LATEST_VERSION, MAGIC, PRODUCER, Section, since};
use crate::{DecodeError, Decoded, Encodings};

/// Amounts up to this are not counted against the limit on expansion, since threads would contend for the count.
const SMALL_EXPANSION: usize = 1024;

/// What can be read of a file without knowing any dialect.
pub(super) struct Container<'a> {
    pub(super) file: &'a [u8],
    pub(super) version: u64,
    /// Whether isogloss wrote it.
    pub(super) is_own: bool,
    sections: [Option<Input<'a>>; Section::ALL.len()],
    pub(super) strings: Vec<&'a [u8]>,
    pub(super) dialects: Vec<DialectEntry<'a>>,
    /// The rest of the section of dialects.
    op_names: Input<'a>,
}

pub(super) struct DialectEntry<'a> {
    pub(super) name: &'a str,
    version: Option<Input<'a>>,
}

impl<'a> Container<'a> {
    pub(super) fn open(file: &'a [u8]) -> Decoded<Self> {
        if !file.starts_with(MAGIC) {
            return Err(DecodeError::new("the file does not start with the magic number of MLIR bytecode"));
        }
        // Offsets and indices are then small enough for 32 bits.
        if file.len() > u32::MAX as usize {
            return Err(DecodeError::new("the file is larger than the limit of 4 GiB"));
        }
        let mut input = Input::new(file, MAGIC.len()..file.len());
        let version = input.number()?;
        if version > LATEST_VERSION {
            return Err(
                input.error(format_args!("its version is {version}, but the latest that is known is {LATEST_VERSION}"))
            );
        }
        let is_own = input.rest().starts_with(PRODUCER.as_bytes());
        while input.byte()? != 0 {}
        let mut sections = [None; Section::ALL.len()];
        while !input.is_empty() {
            let (section, data) = input.any_section()?;
            if sections[section as usize].replace(data).is_some() {
                return Err(data.error(format_args!("there are two sections of {}", section.description())));
            }
        }
        let mut container =
            Self { file, version, is_own, sections, strings: Vec::new(), dialects: Vec::new(), op_names: input };
        container.read_strings()?;
        container.read_dialects()?;
        Ok(container)
    }

    pub(super) fn optional_section(&self, section: Section) -> Option<Input<'a>> {
        self.sections[section as usize]
    }

    pub(super) fn section(&self, section: Section) -> Decoded<Input<'a>> {
        let missing = || DecodeError::new(format_args!("the section of {} is missing", section.description()));
        self.optional_section(section).ok_or_else(missing)
    }

    /// The lengths come first, from that of the last string. Each counts a zero byte at the end.
    fn read_strings(&mut self) -> Decoded<()> {
        let mut input = self.section(Section::Strings)?;
        let lengths = (0..input.count()?).map(|_| input.number()).collect::<Decoded<Vec<_>>>()?;
        for &length in lengths.iter().rev() {
            let [text @ .., 0] = input.take(length)?.rest() else {
                return Err(input.error("a string does not end in a zero byte"));
            };
            self.strings.push(text);
        }
        input.expect_end("the strings")
    }

    pub(super) fn name(&self, input: &Input<'_>, index: u64) -> Decoded<&'a str> {
        str::from_utf8(input.lookup(&self.strings, index, "string")?)
            .map_err(|_| input.error("a name is not valid UTF-8"))
    }

    fn read_dialects(&mut self) -> Decoded<()> {
        let mut input = self.section(Section::Dialects)?;
        let mut name_bytes = 0;
        for _ in 0..input.count()? {
            let (name, has_version) =
                if self.version >= since::DIALECT_VERSIONS { input.flagged()? } else { (input.number()?, false) };
            let name = self.name(&input, name)?;
            name_bytes += name.len();
            if name_bytes > self.file.len() {
                return Err(input.error("a dialect is listed more than once"));
            }
            let version = has_version.then(|| input.section(Section::DialectVersion)).transpose()?;
            self.dialects.push(DialectEntry { name, version });
        }
        self.op_names = input;
        Ok(())
    }
}

/// A dialect of the file, with what the context knows of it.
pub(super) struct Dialect<'a> {
    pub(super) name: &'a str,
    pub(super) encodings: Option<&'a Encodings>,
    pub(super) version: Option<Vec<u64>>,
}

/// All that the ops of a file refer to. Threads share it.
pub(super) struct Tables<'a> {
    pub(super) context: &'a Context,
    pub(super) container: Container<'a>,
    pub(super) dialects: Vec<Dialect<'a>>,
    pub(super) op_kinds: Vec<OpKind>,
    pub(super) properties: Vec<Input<'a>>,
    /// The resources of dialects, which attributes refer to by index. Only those of the builtin dialect can be used.
    pub(super) resources: Vec<Option<Resource>>,
    /// The resources that no attribute owns.
    pub(super) other_resources: Vec<ResourceEntry>,
    pub(super) entries: Entries,
    expanded: AtomicU64,
}

impl<'a> Tables<'a> {
    pub(super) fn load(context: &'a Context, source: &'a Source) -> Decoded<Self> {
        let container = Container::open(source.bytes())?;
        let mut tables = Self {
            context,
            dialects: container.dialects.iter().map(|entry| Dialect::find(context, entry)).collect::<Decoded<_>>()?,
            entries: Entries::locate(&container)?,
            container,
            op_kinds: Vec::new(),
            properties: Vec::new(),
            resources: Vec::new(),
            other_resources: Vec::new(),
            expanded: AtomicU64::new(0),
        };
        tables.read_op_names()?;
        tables.read_properties()?;
        let mut parser = FragmentParser::new(context, source);
        tables.read_resources(&mut parser)?;
        tables.decode_entries(&mut parser)?;
        Ok(tables)
    }

    fn read_op_names(&mut self) -> Decoded<()> {
        let mut input = self.container.op_names;
        let version = self.container.version;
        if version >= since::OP_NAME_COUNT {
            input.number()?;
        }
        while !input.is_empty() {
            let dialect_index = input.number()?;
            let dialect = input.lookup(&self.dialects, dialect_index, "dialect")?.name;
            for _ in 0..input.count()? {
                let (name, was_registered) =
                    if version >= since::PROPERTIES { input.flagged()? } else { (input.number()?, false) };
                let mnemonic = self.container.name(&input, name)?;
                self.spend(dialect.len() + mnemonic.len())?;
                let kind = OpKind::find(self, dialect_index as usize, mnemonic, was_registered);
                self.op_kinds.push(kind.map_err(|error| error.at(input.range().start))?);
            }
        }
        Ok(())
    }

    fn read_properties(&mut self) -> Decoded<()> {
        let Some(mut input) = self.container.optional_section(Section::Properties).filter(|it| !it.is_empty()) else {
            return Ok(());
        };
        self.properties = (0..input.count()?).map(|_| input.sized()).collect::<Decoded<_>>()?;
        input.expect_end("the properties")
    }

    /// Counts `bytes` that the file stands for without holding them, as an index to a long string does.
    #[inline]
    pub(super) fn spend(&self, bytes: usize) -> Decoded<()> {
        if bytes <= SMALL_EXPANSION {
            return Ok(());
        }
        self.check_expansion(self.expanded.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64)
    }

    pub(super) fn check_expansion(&self, bytes: u64) -> Decoded<()> {
        let limit = expansion_limit(self.container.file.len());
        if bytes > limit {
            // It has no offset, because chance decides which thread passes the limit.
            return Err(DecodeError::new(format_args!("the input expands past the limit of {} MiB", limit >> 20)));
        }
        Ok(())
    }

    /// Fails if any thread has passed the limit on expansion.
    pub(super) fn check_spent(&self) -> Decoded<()> {
        self.check_expansion(self.expanded.load(Ordering::Relaxed))
    }

    /// Fails unless the context lets the dialect have something that it does not define.
    pub(super) fn check_unknown(context: &Context, dialect: &str, noun: &str, name: &str) -> Decoded<()> {
        let (shown_dialect, name) = (dialect.escape_debug(), name.escape_debug());
        match context.dialect(dialect) {
            _ if context.allows_unknown_in(dialect) => Ok(()),
            Some(_) => Err(DecodeError::new(format_args!("the dialect '{shown_dialect}' has no {noun} '{name}'"))),
            None => Err(DecodeError::new(format_args!(
                "the {noun} '{name}' is of no loaded dialect; --allow-unregistered-dialect carries it as it is"
            ))),
        }
    }

    /// Gives `ir` its resources, and lets each dialect upgrade it from the version in the file.
    pub(super) fn finish(self, ir: &mut Ir) -> Verdict {
        ir.set_resources(self.other_resources);
        for dialect in &self.dialects {
            if let (Some(version), Some(encodings)) = (&dialect.version, dialect.encodings)
                && let Some(upgrade) = &encodings.upgrade
                && encodings.version.as_ref() != Some(version)
            {
                upgrade(ir, version)?;
            }
        }
        Ok(())
    }
}

impl<'a> Dialect<'a> {
    fn find(context: &'a Context, entry: &DialectEntry<'a>) -> Decoded<Self> {
        let encodings = Encodings::of(context, entry.name);
        let mut dialect = Self { name: entry.name, encodings, version: None };
        let Some(mut input) = entry.version else { return Ok(dialect) };
        if encodings.is_none_or(|encodings| encodings.version.is_none()) {
            let name = entry.name.escape_debug();
            return Err(
                input.error(format_args!("the dialect '{name}' has a version, but no versions of it are known"))
            );
        }
        let version = dialect.version.insert(Vec::new());
        while !input.is_empty() {
            version.push(input.number()?);
        }
        Ok(dialect)
    }
}
