//! The operators of the language.

macro_rules! operators {
    ($($variant:ident $name:literal,)* ; $($hidden:ident $hidden_name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Operator {
            $($variant,)*
            $($hidden,)*
        }

        impl Operator {
            /// The operator that is written `!name`.
            pub(crate) fn named(name: &str) -> Option<Operator> {
                match name {
                    $($name => Some(Operator::$variant),)*
                    "getop" => Some(Operator::GetDagOp),
                    "setop" => Some(Operator::SetDagOp),
                    _ => None,
                }
            }

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Operator::$variant => $name,)*
                    $(Operator::$hidden => $hidden_name,)*
                }
            }
        }
    };
}

operators! {
    Add "add", And "and", Cast "cast", Con "con", Cond "cond", Dag "dag", Div "div", Empty "empty", Eq "eq",
    Exists "exists", Filter "filter", Find "find", Foldl "foldl", Foreach "foreach", Ge "ge", GetDagArg "getdagarg",
    GetDagName "getdagname", GetDagOp "getdagop", GetDagOpName "getdagopname", Gt "gt", Head "head", If "if",
    Initialized "initialized", Instances "instances", Interleave "interleave", IsA "isa", Le "le",
    ListConcat "listconcat", ListFlatten "listflatten", ListRemove "listremove", ListSplat "listsplat",
    LogTwo "logtwo", Lt "lt", Match "match", Mul "mul", Ne "ne", Not "not", Or "or", Range "range", Repr "repr",
    SetDagArg "setdagarg", SetDagName "setdagname", SetDagOp "setdagop", SetDagOpName "setdagopname", Shl "shl",
    Size "size", Sra "sra", Srl "srl", StrConcat "strconcat", Sub "sub", Subst "subst", Substr "substr", Tail "tail",
    ToLower "tolower", ToUpper "toupper", Xor "xor",
    ;
    // These are written `list[1]`, `list[1, 2]` and `1...2`.
    Element "element", Slice "slice", ClosedRange "closedrange",
}
