//! The keywords and flags of debug information. Their numbers are LLVM's.

use isogloss_ir::{enumeration, flags};

/// How much debug information is made for a compile unit.
#[enumeration(i64, verbatim)]
pub enum EmissionKind {
    None,
    Full,
    LineTablesOnly,
    DebugDirectivesOnly,
}

/// Which index of names is made for a compile unit.
#[enumeration(i64, verbatim)]
pub enum NameTableKind {
    Default,
    #[keyword = "GNU"]
    Gnu,
    None,
    Apple,
}

/// Facts about a type or a variable. As in MLIR, the three kinds of inheritance are one flag.
#[flags(i32, verbatim, quoted, separator = "|")]
pub enum Flags {
    Zero = 0,
    Private = 1,
    Protected = 2,
    Public = 3,
    Bit0 = 1,
    Bit1 = 2,
    FwdDecl = 1 << 2,
    AppleBlock = 1 << 3,
    ReservedBit4 = 1 << 4,
    Virtual = 1 << 5,
    Artificial = 1 << 6,
    Explicit = 1 << 7,
    Prototyped = 1 << 8,
    ObjcClassComplete = 1 << 9,
    ObjectPointer = 1 << 10,
    Vector = 1 << 11,
    StaticMember = 1 << 12,
    LValueReference = 1 << 13,
    RValueReference = 1 << 14,
    ExportSymbols = 1 << 15,
    SingleInheritance = 1 << 16,
    MultipleInheritance = 1 << 16,
    VirtualInheritance = 1 << 16,
    IntroducedVirtual = 1 << 18,
    BitField = 1 << 19,
    NoReturn = 1 << 20,
    TypePassByValue = 1 << 22,
    TypePassByReference = 1 << 23,
    EnumClass = 1 << 24,
    Thunk = 1 << 25,
    NonTrivial = 1 << 26,
    BigEndian = 1 << 27,
    LittleEndian = 1 << 28,
    AllCallsDescribed = 1 << 29,
}

/// Facts about a function.
#[flags(i32, verbatim, quoted, separator = "|")]
pub enum SubprogramFlags {
    Zero = 0,
    Virtual = 1 << 0,
    PureVirtual = 1 << 1,
    LocalToUnit = 1 << 2,
    Definition = 1 << 3,
    Optimized = 1 << 4,
    Pure = 1 << 5,
    Elemental = 1 << 6,
    Recursive = 1 << 7,
    MainSubprogram = 1 << 8,
    Deleted = 1 << 9,
    ObjCDirect = 1 << 11,
}
