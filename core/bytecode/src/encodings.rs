//! What a dialect can say about its bytecode.

use std::fmt;

use isogloss_ir::{Attribute, Context, Ir, OpName, Type, Verdict};

use crate::{Decoded, Decoder, Encoder, PropertyLayout};

type Read<T> = Box<dyn Fn(&mut Decoder<'_>) -> Decoded<T> + Send + Sync>;
type WriteAttribute = Box<dyn Fn(&mut Encoder<'_>, &Attribute) -> bool + Send + Sync>;
type WriteType = Box<dyn Fn(&mut Encoder<'_>, Type) -> bool + Send + Sync>;
type Adjust = Box<dyn Fn(OpName, &mut PropertyLayout) + Send + Sync>;
type Upgrade = Box<dyn Fn(&mut Ir, &[u64]) -> Verdict + Send + Sync>;

/// The binary encodings of a dialect. The dialect offers them with [`Registry::provide`](isogloss_ir::Registry::provide).
///
/// ```
/// use isogloss_bytecode::{Encodings, read, write};
/// use isogloss_ir::{Context, Ir, Registry, Source, Type, dialect, type_def};
///
/// #[dialect("net", types(Port), register = register)]
/// pub struct Net;
///
/// #[type_def("net.port")]
/// pub struct Port { number: u16, message: Type }
///
/// fn register(registry: &mut Registry) {
///     registry.provide(Encodings::new().types(
///         |decoder| Ok(Type::try_new(Port::new(decoder.number()?, decoder.ty()?))?),
///         |encoder, ty| ty.get::<Port>().map(|port| encoder.number(port.number()).ty(port.message())).is_some(),
///     ));
/// }
///
/// let context = Context::new().with::<Net>()?;
/// let ir = Ir::parse(&context, "module attributes {net.home = !net.port<80, i8>} {}")?;
/// let bytes = write(ir.root())?;
/// assert!(!bytes.windows(4).any(|window| window == b"port"));
/// assert_eq!(read(&context, &Source::new("-", bytes))?.into_ir().to_string(), ir.to_string());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Encodings {
    pub(crate) read_attribute: Option<Read<Attribute>>,
    pub(crate) write_attribute: Option<WriteAttribute>,
    pub(crate) read_type: Option<Read<Type>>,
    pub(crate) write_type: Option<WriteType>,
    pub(crate) adjust_properties: Option<Adjust>,
    pub(crate) version: Option<Vec<u64>>,
    pub(crate) upgrade: Option<Upgrade>,
}

impl Encodings {
    /// No encodings, which is the same as offering none.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how the dialect's attributes are read and written.
    ///
    /// `read` must consume all that `write` wrote. If `write` returns false, what it wrote is dropped and the attribute is stored
    /// as text.
    #[must_use]
    pub fn attributes(
        self,
        read: impl Fn(&mut Decoder<'_>) -> Decoded<Attribute> + Send + Sync + 'static,
        write: impl Fn(&mut Encoder<'_>, &Attribute) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { read_attribute: Some(Box::new(read)), write_attribute: Some(Box::new(write)), ..self }
    }

    /// Sets how the dialect's types are read and written, as [`attributes`](Self::attributes) does.
    #[must_use]
    pub fn types(
        self,
        read: impl Fn(&mut Decoder<'_>) -> Decoded<Type> + Send + Sync + 'static,
        write: impl Fn(&mut Encoder<'_>, Type) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { read_type: Some(Box::new(read)), write_type: Some(Box::new(write)), ..self }
    }

    /// Lets `adjust` change the layout of each op's properties, which it is given as it follows from the description.
    #[must_use]
    pub fn properties(self, adjust: impl Fn(OpName, &mut PropertyLayout) + Send + Sync + 'static) -> Self {
        Self { adjust_properties: Some(Box::new(adjust)), ..self }
    }

    /// Has the properties of all ops [stored by name](PropertyLayout::store_by_name), for a dialect that MLIR does not define.
    #[must_use]
    pub fn properties_by_name(self) -> Self {
        self.properties(|_, layout| _ = layout.store_by_name())
    }

    /// Sets the version of the dialect, such as a major and a minor number, which is written into each file.
    ///
    /// When a file has another version, `upgrade` is given its IR, not yet verified, and that version. It must bring the IR up to
    /// date or refuse it. Decoders can ask for the version with [`Decoder::dialect_version`].
    #[must_use]
    pub fn version(
        self,
        version: &[u64],
        upgrade: impl Fn(&mut Ir, &[u64]) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        Self { version: Some(version.to_vec()), upgrade: Some(Box::new(upgrade)), ..self }
    }

    pub(crate) fn of<'a>(context: &'a Context, dialect: &str) -> Option<&'a Encodings> {
        context.dialect(dialect)?.service()
    }
}

impl fmt::Debug for Encodings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encodings").field("version", &self.version).finish_non_exhaustive()
    }
}
