//! What a process keeps of a million modules that it has read, verified, printed and dropped. It needs Linux.

use isogloss::{Context, ParseOptions, Source};

use crate::Outcome;

const MODULES: usize = 1_000_000;

/// What each module has that no other has.
#[derive(Clone, Copy, Debug)]
enum Own {
    /// The name of its function, a constant and a string.
    Attributes,
    FileName,
    /// A tensor type.
    Type,
}

fn module(own: Own, number: usize) -> Source {
    let [attribute, file, size] = match own {
        Own::Attributes => [number, 0, 0],
        Own::FileName => [0, number, 0],
        Own::Type => [0, 0, number],
    };
    let text = format!(
        r#"func.func @f{attribute}() attributes {{note = "{attribute}"}} {{
             %0 = arith.constant {attribute} : i64
             %1 = tensor.empty() : tensor<{size}xf32>
             return
           }}"#
    );
    Source::new(&format!("src/module{file}.mlir"), text)
}

fn resident_bytes() -> Result<usize, Box<dyn std::error::Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("the system states no VmRSS")?;
    let kilobytes: usize = line.trim_end_matches("kB").trim().parse()?;
    Ok(kilobytes * 1024)
}

pub(crate) fn run() -> Outcome {
    let context = Context::with_linked_dialects()?;
    for own in [Own::Attributes, Own::FileName, Own::Type] {
        let before = resident_bytes()?;
        for number in 0..MODULES {
            let ir = ParseOptions::new().parse(&context, &module(own, number))?.into_ir();
            isogloss::verify(ir.root())?;
            std::hint::black_box(ir.to_string());
        }
        let kept = resident_bytes()?.saturating_sub(before);
        println!("host          {} bytes stay for each module with its own {own:?}", kept / MODULES);
    }
    Ok(())
}
