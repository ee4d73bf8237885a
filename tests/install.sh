#!/usr/bin/env bash
# Checks that the tools and the library work outside the checkout, by each way of installing them.
# Usage: tests/install.sh [core] [language] [packages] [path] [git]    (default: all; `git` takes what is committed)
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# One folder for all builds, so that the dependencies compile once.
export CARGO_TARGET_DIR=$work/target CARGO_INCREMENTAL=0

# Makes a crate that declares a dialect, with the arguments as those of `cargo add`. A warning fails it.
new_user() {
  rm -rf user
  cargo new --quiet --vcs none user
  cat > user/src/main.rs <<'RUST'
#![deny(warnings)]

use isogloss::constraints::I32;
use isogloss::{Context, Ir, dialect, op};

#[dialect("user", ops(Answer))]
struct User;

#[op("user.answer", syntax = "attr-dict")]
struct Answer { value: Output<I32> }

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut ir = Ir::new(&Context::with_linked_dialects()?);
    Answer::build(&mut ir.builder_at_end());
    isogloss::verify(Ir::parse(ir.context(), &ir.to_string())?.root())?;
    assert!(ir.to_string().contains("%0 = user.answer"));
    // This compiles only if no dependency lets an `i64` be compared with a type of its own.
    assert!(1i64 == 1i32.into());
    println!("{}", isogloss::separated(ir.context().dialects().map(|dialect| dialect.name()), " "));
    Ok(())
}
RUST
  (cd user && cargo add --quiet isogloss "$@")
}

expect() {
  [ "$1" = "$2" ] || { echo "expected '$1', not '$2'" >&2; exit 1; }
}

check_library() {
  local dialects="affine arc arith builtin cf dlti func gc index linalg llvm math memref ptx scf sil tensor ub user vector"
  expect "$dialects" "$(cd user && cargo run --quiet)"
}

# Installs the tools, with the arguments as those of `cargo install`, and runs each.
check_tool() {
  cargo install --quiet --debug --force --root tool "$@"
  local program='func.func @main() -> i8 { %x = arith.constant 21 : i8  %y = arith.addi %x, %x : i8  return %y : i8 }'
  expect 42 "$(echo "$program" | tool/bin/isogloss-opt --canonicalize --run=main)"
  expect 42 "$(echo "$program" | tool/bin/isogloss-opt --lower-to-llvm --jit=main)"
  expect 42 "$(echo "$program" | tool/bin/isogloss-opt --emit-bytecode | tool/bin/isogloss-opt --run=main)"
  cat > toy.td <<'TABLEGEN'
class Dialect { string name; }
def Toy : Dialect { let name = "toy"; }
TABLEGEN
  expect 1 "$(tool/bin/isogloss-opt --dialects=toy.td --show-dialects | grep -c ',toy,')"
  expect 1 "$(echo "$program" | tool/bin/isogloss-reduce - --test grep --test-arg arith.addi | grep -c arith.addi)"
  local message answers
  answers=$(for message in '{"id":1,"method":"initialize"}' '{"id":2,"method":"shutdown"}' '{"method":"exit"}'; do
    printf 'Content-Length: %d\r\n\r\n%s' "${#message}" "$message"
  done | tool/bin/isogloss-lsp)
  expect 1 "$(echo "$answers" | grep -c hoverProvider)"
}

from_core() {
  new_user --path "$checkout/driver" --no-default-features
  (cd user && cargo fetch --quiet)
  SECONDS=0
  expect "builtin user" "$(cd user && cargo run --quiet)"
  echo "the core alone builds in $SECONDS s"
  expect "ir macros syntax verifier" \
    "$(cd user && cargo tree --prefix none | sed -n 's/^isogloss-\([a-z]*\) .*/\1/p' | sort -u | xargs)"
}

from_language() {
  new_user --path "$checkout/driver" --no-default-features --features func,arith,scf,memref,to-llvm,machine
  expect "arith builtin cf dlti func llvm memref scf ub user" "$(cd user && cargo run --quiet)"
}

from_packages() {
  local names
  names=$(cd "$checkout" && cargo tree -p isogloss --edges normal --prefix none | grep -o '^isogloss[a-z-]*' | sort -u)
  (cd "$checkout" && cargo package --quiet --allow-dirty --no-verify $(printf -- '-p %s ' $names))
  # The unpacked crates stand in for the registry.
  mkdir crates .cargo
  echo '[patch.crates-io]' > .cargo/config.toml
  for name in $names; do
    mkdir "crates/$name"
    tar -xzf target/package/"$name"-[0-9]*.crate -C "crates/$name" --strip-components=1
    echo "$name.path = '$work/crates/$name'" >> .cargo/config.toml
  done
  new_user --path "$work/crates/isogloss"
  check_library
  check_tool --path crates/isogloss
  rm -r .cargo
}

from_path() {
  new_user --path "$checkout/driver"
  check_library
  check_tool --path "$checkout/driver"
}

from_git() {
  git init --quiet --bare --initial-branch=main repository
  git -C repository fetch --quiet --update-shallow "$checkout" HEAD:main
  new_user --git "file://$work/repository"
  check_library
  check_tool --git "file://$work/repository" isogloss
}

[ $# -gt 0 ] || set -- core language packages path git
for way in "$@"; do
  "from_$way"
  echo "$way: ok"
done
