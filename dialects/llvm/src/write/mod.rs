//! The writer of LLVM IR text.

mod attributes;
mod body;
mod carried;
mod constant;
mod instruction;
mod loops;
mod module;
mod rules;
mod summary;
mod types;

use std::fmt::Display;

use body::Locals;
use isogloss_ir::{Attribute, Diagnostics, Op, OpId, Text, Type, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use summary::fingerprint_of;

use crate::spelling::{NAMELESS, is_in_word, is_plain_in_string, is_word};

/// The most bytes of splats and long types in a module. The IR holds those once, but the text repeats them.
const REPETITION_LIMIT: u64 = 256 << 20;

/// Writes a verified module of the `llvm` dialect as LLVM IR text.
///
/// It is an error if the module holds anything that LLVM IR cannot say, such as an op of another dialect.
///
/// ```
/// # use isogloss_ir::{Context, Ir};
/// let context = Context::new().with::<isogloss_llvm::LlvmDialect>()?;
/// let ir = Ir::parse(&context, "llvm.func @puts(!llvm.ptr) -> i32")?;
/// assert_eq!(isogloss_llvm::write(ir.root())?, "declare i32 @puts(ptr)\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(module: Op<'_>) -> Result<String, Diagnostics> {
    // Counted first, so that the table is not hashed again as it grows.
    let symbols: Vec<_> = module.children().filter_map(|op| Some((op.symbol_name()?, op))).collect();
    let mut writer = Writer {
        out: String::new(),
        op: module,
        errors: Diagnostics::new(),
        has_failed: false,
        depth: 0,
        repeated: 0,
        symbols: FxHashMap::from_iter(symbols),
        metadata: FxHashSet::default(),
        next_metadata_id: 0,
        states_code_spaces: false,
        spellings: FxHashMap::default(),
        structs: Vec::new(),
        struct_names: FxHashMap::default(),
        groups: FxHashMap::default(),
        intrinsics: Vec::new(),
        block_tags: FxHashMap::default(),
        followed_aliases: FxHashMap::default(),
        locals: Locals::default(),
        loops: loops::Loops::default(),
    };
    writer.module(module);
    writer.errors.into_verdict().map(|()| writer.out)
}

struct Writer<'a> {
    out: String,
    /// The op that is being written.
    op: Op<'a>,
    errors: Diagnostics,
    /// Whether that op has an error already.
    has_failed: bool,
    depth: usize,
    /// How many bytes of splats and long types it has written.
    repeated: u64,
    symbols: FxHashMap<&'a Text, Op<'a>>,
    /// The ids in the table of metadata.
    metadata: FxHashSet<i64>,
    /// The id for the next node that the writer adds to that table.
    next_metadata_id: i64,
    /// Whether the data layout puts code into an address space, so that 0 must be said too.
    states_code_spaces: bool,
    spellings: FxHashMap<Type, Box<str>>,
    /// The named structs in the order of their first use, each with the op that uses it.
    structs: Vec<(Type, Op<'a>)>,
    struct_names: FxHashMap<&'static Text, Type>,
    /// The number of each group of attributes, and the op that first uses it.
    groups: FxHashMap<&'a Attribute, (usize, Op<'a>)>,
    /// The first call of each intrinsic that the module does not declare.
    intrinsics: Vec<crate::ops::CallIntrinsic<'a>>,
    /// The tags of the blocks of each function that a `blockaddress` names.
    block_tags: FxHashMap<OpId, FxHashSet<i64>>,
    /// For each alias that was followed, the one from which that was first done.
    followed_aliases: FxHashMap<OpId, OpId>,
    locals: Locals<'a>,
    loops: loops::Loops<'a>,
}

impl<'a> Writer<'a> {
    fn enter(&mut self, op: Op<'a>) {
        (self.op, self.has_failed) = (op, false);
    }

    /// Reports an error about the op that is being written, unless it has one.
    #[cold]
    fn fail(&mut self, message: impl Display) -> &mut Self {
        if !std::mem::replace(&mut self.has_failed, true) {
            self.errors.push(self.op.error(message));
        }
        self
    }

    /// Reports an attribute of the op that is being written.
    fn unwritable(&mut self, name: &str, value: &Attribute) -> &mut Self {
        self.fail(format_args!("has `{name} = {value}`, which cannot be written as LLVM IR"))
    }

    /// Counts `bytes` as repeated, and says whether all so far are within the limit. If not, that is an error.
    fn may_repeat(&mut self, bytes: u64) -> bool {
        self.repeated = self.repeated.saturating_add(bytes);
        if self.repeated > REPETITION_LIMIT {
            self.fail(format_args!("repeats elements or types past the limit of {} MiB", REPETITION_LIMIT >> 20));
        }
        self.repeated <= REPETITION_LIMIT
    }

    fn new_metadata_id(&mut self) -> i64 {
        self.next_metadata_id += 1;
        self.next_metadata_id - 1
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// Writes a keyword that the IR holds as text.
    fn word(&mut self, word: &str) -> &mut Self {
        if is_word(word) {
            self.text(word)
        } else {
            self.fail(format_args!("has {word:?} where LLVM IR needs a keyword"))
        }
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, value) in items.into_iter().enumerate() {
            item(self.text_if(position > 0, ", "), value);
        }
        self
    }

    /// Writes `bytes`, with `\XX` for each that is not `is_plain`.
    fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> &mut Self {
        let hex = |digit: u8| char::from(b"0123456789ABCDEF"[usize::from(digit)]);
        for &byte in bytes {
            if is_plain(byte) {
                self.out.push(byte.into())
            } else {
                self.out.extend(['\\', hex(byte >> 4), hex(byte & 15)])
            }
        }
        self
    }

    fn string(&mut self, text: &Text) -> &mut Self {
        self.text("\"").escaped(text.as_bytes(), is_plain_in_string).text("\"")
    }

    /// Writes the name of a global, struct or comdat.
    fn name(&mut self, sigil: &str, name: &Text) -> &mut Self {
        let bytes = name.as_bytes();
        self.text(sigil);
        match bytes.strip_prefix(NAMELESS.as_bytes()) {
            Some(digits @ [_, ..]) if digits.iter().all(u8::is_ascii_digit) => self.escaped(digits, |_| true),
            _ if bytes.is_empty() || bytes.contains(&0) => {
                self.fail(format_args!("has the name {name:?}, which LLVM does not allow"))
            }
            _ if !bytes[0].is_ascii_digit() && bytes.iter().all(|&byte| is_in_word(byte)) => {
                self.escaped(bytes, |_| true)
            }
            _ => self.string(name),
        }
    }

    fn symbol(&mut self, name: &Text) -> &mut Self {
        if !self.symbols.contains_key(name) {
            self.fail(format_args!("refers to {name:?}, which the module does not define"));
        }
        self.name("@", name)
    }

    /// Runs `rule` one level deeper in a type, constant or node.
    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> &mut Self + Send) -> &mut Self {
        self.depth += 1;
        with_stack(self.depth, || _ = rule(self));
        self.depth -= 1;
        self
    }
}
