//! The macros that declare and link a pass.

/// Declares a [`Pass`](crate::Pass) and adds it to the passes that are linked into the program.
///
/// The parentheses hold its name, its [`Target`](crate::Target) and the function that does the work. Each field is an
/// option with a default; it is written with dashes in a pipeline, and gets a method that sets it. Each statistic
/// becomes a constant of the struct. Both blocks may be left out. After them, `without_target = function;` gives
/// [`Pass::without_target`](crate::Pass::without_target), and then `reads_environment = true;` sets
/// [`Pass::READS_ENVIRONMENT`](crate::Pass::READS_ENVIRONMENT), and `replaces_values = true;` sets
/// [`Pass::REPLACES_VALUES`](crate::Pass::REPLACES_VALUES).
///
/// ```
/// use isogloss_ir::{Context, Ir, Verdict};
/// use isogloss_passes::{Pipeline, Run, pass};
///
/// pass! {
///     /// Warns of large modules.
///     pub struct CheckSize("check-size", Anchor, check_size) {
///         /// How many ops are too many.
///         op_limit: usize = 1000,
///     }
///     statistics {
///         /// Ops seen.
///         OPS = "ops",
///     }
/// }
///
/// fn check_size(pass: &CheckSize, run: &mut Run<'_>) -> Verdict {
///     let size = run.root().walk().count();
///     run.count(CheckSize::OPS, size);
///     if size >= pass.op_limit {
///         run.report(run.root().warning("is large"));
///     }
///     Ok(())
/// }
///
/// let mut ir = Ir::new(&Context::new());
/// let report = Pipeline::new().with(CheckSize::default().op_limit(1)).run(&mut ir)?;
/// assert_eq!(report.count(CheckSize::OPS), 1);
/// assert_eq!(report.diagnostics().len(), 1);
/// # Ok::<(), isogloss_ir::Diagnostics>(())
/// ```
#[macro_export]
macro_rules! pass {
    (
        $(#[doc = $doc:literal])+
        $visibility:vis struct $pass:ident($name:literal, $target:ident $(($op:expr))?, $run:expr $(,)?) $({
            $($(#[doc = $option_doc:literal])+ $option:ident: $type:ty = $default:expr),* $(,)?
        })? $(;)?
        $(statistics {
            $($(#[doc = $statistic_doc:literal])+ $statistic:ident = $statistic_name:literal),* $(,)?
        })?
        $(without_target = $without_target:expr;)?
        $(reads_environment = $reads_environment:literal;)?
        $(replaces_values = $replaces_values:literal;)?
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        $visibility struct $pass {
            $($($option: $type,)*)?
        }

        #[allow(clippy::derivable_impls)]
        impl ::core::default::Default for $pass {
            fn default() -> Self {
                Self { $($($option: $default,)*)? }
            }
        }

        #[allow(dead_code)]
        impl $pass {
            $($(
                $(#[doc = $statistic_doc])+
                $visibility const $statistic: $crate::Statistic =
                    $crate::Statistic::new($statistic_name, concat!($($statistic_doc, "\n"),+));
            )*)?
            $($(
                $(#[doc = $option_doc])+
                #[must_use]
                $visibility fn $option(mut self, value: $type) -> Self {
                    self.$option = value;
                    self
                }
            )*)?
        }

        impl $crate::Pass for $pass {
            const NAME: &'static str = $name;
            const DOC: &'static str = concat!($($doc, "\n"),+);
            const TARGET: $crate::Target = $crate::Target::$target $(($op))?;
            $(const READS_ENVIRONMENT: bool = $reads_environment;)?
            $(const REPLACES_VALUES: bool = $replaces_values;)?

            fn options(_options: &mut $crate::Options<Self>) {
                $($(_options.add(stringify!($option), concat!($($option_doc, "\n"),+), |pass| &mut pass.$option);)*)?
            }

            fn statistics() -> ::std::vec::Vec<$crate::Statistic> {
                ::std::vec![$($(Self::$statistic),*)?]
            }

            fn run(&self, run: &mut $crate::Run<'_>) -> $crate::__private::Verdict {
                let work: fn(&Self, &mut $crate::Run<'_>) -> $crate::__private::Verdict = $run;
                work(self, run)
            }

            $(fn without_target(&self, root: $crate::__private::Op<'_>) -> Option<$crate::__private::Diagnostic> {
                $without_target(self, root)
            })?
        }

        $crate::link_pass!($pass);
    };
}

/// Makes [`PassRegistry::linked`](crate::PassRegistry::linked) find a pass. [`pass!`] does this itself.
#[macro_export]
macro_rules! link_pass {
    ($pass:ty) => {
        $crate::__private::inventory::submit! { $crate::__private::LinkedPass::new::<$pass>() }
    };
}
