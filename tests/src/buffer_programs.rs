//! Random programs of `memref` and `scf` that end, and whose behaviour is defined.
//!
//! The writer knows the true sizes of each memref, so that all indices are within bounds, but the types state only some
//! of them. Each buffer is filled when it is made. All that is read goes into one digest, which `@main() -> i64` returns.

use std::fmt::Write;

use crate::random::Random;

/// A size, stride or offset in a type. `None` is `?`.
type Extent = Option<i64>;

const PRELUDE: &str = r#"memref.global @zero : memref<index> = dense<0>
memref.global "private" constant @table : memref<2x3xi64> = dense<[[2, 3, 5], [7, 11, 13]]>
memref.global "private" @shared : memref<4xi64> = dense<9>
"#;

/// The text of the program with this seed.
pub fn program(seed: u64) -> String {
    let mut writer = Writer {
        random: Random::new(seed),
        text: PRELUDE.to_owned(),
        names: 0,
        views: Vec::new(),
        callees: Vec::new(),
    };
    for number in 0..2 {
        writer.callee(number);
    }
    writer.line("func.func @main() -> i64 {");
    writer.function_body(3);
    writer.text
}

#[derive(Clone)]
struct View {
    name: String,
    sizes: Vec<i64>,
    stated_sizes: Vec<Extent>,
    /// The offset and the strides that the type states, unless it has no layout.
    layout: Option<(Extent, Vec<Extent>)>,
    /// Whether its elements lie in row-major order without gaps.
    is_dense: bool,
    is_writable: bool,
}

fn show(extent: Extent) -> String {
    extent.map_or_else(|| "?".to_owned(), |number| number.to_string())
}

fn times(a: Extent, b: Extent) -> Extent {
    if a == Some(0) || b == Some(0) { Some(0) } else { Some(a? * b?) }
}

/// The strides of dimensions that lie without gaps, and whose last has the stride `innermost`.
fn dense_strides(sizes: &[Extent], innermost: Extent) -> Vec<Extent> {
    (1..=sizes.len()).map(|next| sizes[next..].iter().fold(innermost, |stride, &size| times(stride, size))).collect()
}

impl View {
    fn dense(name: String, sizes: Vec<i64>, stated_sizes: Vec<Extent>) -> Self {
        Self { name, sizes, stated_sizes, layout: None, is_dense: true, is_writable: true }
    }

    /// The same memref with a type that states only its rank.
    fn forgotten(&self) -> Self {
        let unknown = vec![None; self.sizes.len()];
        Self { stated_sizes: unknown.clone(), layout: Some((None, unknown)), ..self.clone() }
    }

    fn stated_layout(&self) -> (Extent, Vec<Extent>) {
        self.layout.clone().unwrap_or_else(|| (Some(0), dense_strides(&self.stated_sizes, Some(1))))
    }

    fn ty(&self) -> String {
        let shape: String = self.stated_sizes.iter().map(|&size| show(size) + "x").collect();
        let Some((offset, strides)) = &self.layout else { return format!("memref<{shape}i64>") };
        let strides: Vec<String> = strides.iter().copied().map(show).collect();
        format!("memref<{shape}i64, strided<[{}], offset: {}>>", strides.join(", "), show(*offset))
    }
}

struct Writer {
    random: Random,
    text: String,
    names: usize,
    /// The memrefs in scope.
    views: Vec<View>,
    /// The parameter of each function that has been written. It takes any memref of that rank.
    callees: Vec<View>,
}

impl Writer {
    fn below(&mut self, bound: i64) -> i64 {
        self.random.below(bound as usize) as i64
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{}", line.as_ref());
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%n{}", self.names)
    }

    fn define(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    /// An index with this value, which the optimiser may or may not be able to tell.
    fn index(&mut self, value: i64) -> String {
        let constant = self.define(format!("arith.constant {value} : index"));
        if self.random.one_in(3) { self.define(format!("arith.addi {constant}, %zero : index")) } else { constant }
    }

    /// Appends `value` to a list of mixed indices, and returns what a type can state of it.
    fn push_mixed(&mut self, list: &mut Vec<String>, value: i64) -> Extent {
        let stated = (!self.random.one_in(3)).then_some(value);
        list.push(stated.map_or_else(|| self.index(value), |number| number.to_string()));
        stated
    }

    fn any_element(&mut self, view: &View) -> String {
        let mut indices = Vec::new();
        for &size in &view.sizes {
            let index = self.below(size);
            indices.push(self.index(index));
        }
        format!("{}[{}]", view.name, indices.join(", "))
    }

    fn digest(&mut self) -> String {
        self.define("memref.load %digest[] : memref<i64>")
    }

    fn absorb(&mut self, value: &str) {
        let old = self.digest();
        let scaled = self.define(format!("arith.muli {old}, %mix : i64"));
        let new = self.define(format!("arith.addi {scaled}, {value} : i64"));
        self.line(format!("memref.store {new}, %digest[] : memref<i64>"));
    }

    /// Writes loops over all elements of `view`, whose body `write` is given the text of the element.
    fn for_each_element(&mut self, view: &View, write: impl FnOnce(&mut Self, &str)) {
        let mut counters = Vec::new();
        for dimension in 0..view.sizes.len() {
            let position = self.index(dimension as i64);
            let size = self.define(format!("memref.dim {}, {position} : {}", view.name, view.ty()));
            let counter = self.name();
            self.line(format!("scf.for {counter} = %zero to {size} step %one {{"));
            counters.push(counter);
        }
        write(self, &format!("{}[{}]", view.name, counters.join(", ")));
        self.line("}".repeat(counters.len()));
    }

    fn fill(&mut self, view: &View) {
        self.for_each_element(view, |this, element| {
            this.absorb("%mix");
            let value = this.digest();
            this.line(format!("memref.store {value}, {element} : {}", view.ty()));
        });
    }

    fn read_all(&mut self, view: &View) {
        self.for_each_element(view, |this, element| {
            let value = this.define(format!("memref.load {element} : {}", view.ty()));
            this.absorb(&value);
        });
    }

    /// A new buffer whose elements have no values. `op` is `alloc` or `alloca`.
    fn allocate(&mut self, op: &str, sizes: Vec<i64>) -> View {
        let stated: Vec<Extent> = sizes.iter().map(|&size| (!self.random.one_in(3)).then_some(size)).collect();
        let dynamic = sizes.iter().zip(&stated).filter(|(_, stated)| stated.is_none());
        let operands: Vec<String> = dynamic.map(|(&size, _)| self.index(size)).collect();
        let alignment = if self.random.one_in(4) { "{alignment = 64}" } else { "" };
        let view = View::dense(self.name(), sizes, stated);
        self.line(format!("{} = memref.{op}({}) {alignment} : {}", view.name, operands.join(", "), view.ty()));
        view
    }

    /// Brings `view` into scope as the result of an op on `source`. `op` is its text up to the types.
    fn derive(&mut self, op: &str, source: &View, keyword: &str, view: View) -> View {
        let name = self.define(format!("memref.{op} : {} {keyword} {}", source.ty(), view.ty()));
        self.views.push(View { name, ..view });
        self.views[self.views.len() - 1].clone()
    }

    fn subview(&mut self, source: &View) {
        let (mut offset, source_strides) = source.stated_layout();
        let mut view = View { sizes: Vec::new(), stated_sizes: Vec::new(), is_dense: false, ..source.clone() };
        let mut strides = Vec::new();
        let mut lists = [const { Vec::new() }; 3];
        for (&limit, &stride) in source.sizes.iter().zip(&source_strides) {
            let (start, step) = (self.below(limit), 1 + self.below(2));
            let size = 1 + self.below((limit - 1 - start) / step + 1);
            let [starts, sizes, steps] = &mut lists;
            let stated_start = self.push_mixed(starts, start);
            let stated_size = self.push_mixed(sizes, size);
            let stated_step = self.push_mixed(steps, step);
            offset = offset.zip(times(stated_start, stride)).map(|(offset, skipped)| offset + skipped);
            if stated_size != Some(1) || self.random.one_in(2) {
                view.sizes.push(size);
                view.stated_sizes.push(stated_size);
                strides.push(times(stated_step, stride));
            }
        }
        let [starts, sizes, steps] = lists.map(|list| list.join(", "));
        view.layout = Some((offset, strides));
        self.derive(&format!("subview {}[{starts}] [{sizes}] [{steps}]", source.name), source, "to", view);
    }

    /// Reverses the order of the dimensions.
    fn transpose(&mut self, source: &View) {
        let mut view = View { is_dense: false, ..source.clone() };
        let (offset, mut strides) = source.stated_layout();
        let mut names: Vec<String> = (0..strides.len()).map(|position| format!("d{position}")).collect();
        let inputs = names.join(", ");
        view.sizes.reverse();
        view.stated_sizes.reverse();
        strides.reverse();
        names.reverse();
        view.layout = Some((offset, strides));
        self.derive(&format!("transpose {} ({inputs}) -> ({})", source.name, names.join(", ")), source, "to", view);
    }

    /// Merges all dimensions of a dense memref whose type has no layout, or states only the rank.
    fn collapse(&mut self, source: &View) {
        let source = if source.layout.is_some() { self.forget(source) } else { source.clone() };
        let view = View {
            sizes: vec![source.sizes.iter().product()],
            stated_sizes: vec![source.stated_sizes.iter().copied().fold(Some(1), times)],
            layout: source.layout.as_ref().map(|_| (None, vec![None])),
            ..source.clone()
        };
        let group: Vec<usize> = (0..source.sizes.len()).collect();
        self.derive(&format!("collapse_shape {} [{group:?}]", source.name), &source, "into", view);
    }

    /// Splits the one dimension of `source` in two.
    fn expand(&mut self, source: &View) {
        let length = source.sizes[0];
        let divisors: Vec<i64> = (1..=length).filter(|divisor| length % divisor == 0).collect();
        let inner = *self.random.pick(&divisors);
        let stated_sizes = vec![source.stated_sizes[0].map(|_| length / inner), Some(inner)];
        let outer = stated_sizes[0].map_or_else(|| self.index(length / inner), |size| size.to_string());
        // This one layout is the identity map, so the result has none.
        let layout = source.layout.clone().filter(|layout| *layout != (Some(0), vec![Some(1)]));
        let layout = layout.map(|(offset, strides)| (offset, dense_strides(&stated_sizes, strides[0])));
        let view = View { sizes: vec![length / inner, inner], stated_sizes, layout, ..source.clone() };
        self.derive(
            &format!("expand_shape {} [[0, 1]] output_shape [{outer}, {inner}]", source.name),
            source,
            "into",
            view,
        );
    }

    fn forget(&mut self, source: &View) -> View {
        self.derive(&format!("cast {}", source.name), source, "to", source.forgotten())
    }

    fn unranked(&mut self, source: &View) -> String {
        self.define(format!("memref.cast {} : {} to memref<*xi64>", source.name, source.ty()))
    }

    fn cast_through_unranked(&mut self, source: &View) {
        let (unranked, view) = (self.unranked(source), source.forgotten());
        let name = self.define(format!("memref.cast {unranked} : memref<*xi64> to {}", view.ty()));
        self.views.push(View { name, ..view });
    }

    /// Views all elements of a memref without a layout in one row.
    fn flatten(&mut self, source: &View) {
        let length = source.sizes.iter().product();
        let size = self.index(length);
        let name = if self.random.one_in(2) {
            let layout = format!("offset: [0], sizes: [{size}], strides: [1]");
            self.define(format!(
                "memref.reinterpret_cast {} to {layout} : {} to memref<?xi64>",
                source.name,
                source.ty()
            ))
        } else {
            let shape = self.define("memref.alloca() : memref<1xindex>");
            self.line(format!("memref.store {size}, {shape}[%zero] : memref<1xindex>"));
            let types = format!("({}, memref<1xindex>) -> memref<?xi64>", source.ty());
            self.define(format!("memref.reshape {}({shape}) : {types}", source.name))
        };
        self.views.push(View { is_writable: source.is_writable, ..View::dense(name, vec![length], vec![None]) });
    }

    fn copy(&mut self, source: &View, target: &View) {
        let [(from, from_type), (to, to_type)] = [source, target].map(|view| match self.random.one_in(4) {
            true => (self.unranked(view), "memref<*xi64>".to_owned()),
            false => (view.name.clone(), view.ty()),
        });
        self.line(format!("memref.copy {from}, {to} : {from_type} to {to_type}"));
    }

    fn update(&mut self, view: &View) {
        let (element, value, ty) = (self.any_element(view), self.digest(), view.ty());
        let old = match *self.random.pick(&["store", "store", "store", "addi", "muli", "maxs", "xori", "generic"]) {
            "store" => return self.line(format!("memref.store {value}, {element} : {ty}")),
            "generic" => self.define(format!(
                "memref.generic_atomic_rmw {element} : {ty} {{\n^body(%old: i64):\n\
                 %new = arith.subi {value}, %old : i64\nmemref.atomic_yield %new : i64\n}}"
            )),
            kind => self.define(format!("memref.atomic_rmw {kind} {value}, {element} : (i64, {ty}) -> i64")),
        };
        self.absorb(&old);
    }

    fn call(&mut self, view: &View) {
        let Some(number) = self.callees.iter().position(|callee| callee.sizes.len() == view.sizes.len()) else {
            return;
        };
        let argument = self.forget(view);
        let result = self.define(format!("func.call @f{number}({}) : ({}) -> i64", argument.name, argument.ty()));
        self.absorb(&result);
    }

    fn nested(&mut self, depth: usize) {
        match self.below(3) {
            0 => {
                let count = self.below(3);
                let (count, counter) = (self.index(count), self.name());
                self.line(format!("scf.for {counter} = %zero to {count} step %one {{"));
            }
            1 => {
                let digest = self.digest();
                let is_odd = self.define(format!("arith.trunci {digest} : i64 to i1"));
                self.line(format!("scf.if {is_odd} {{"));
            }
            _ => self.line("memref.alloca_scope {"),
        }
        self.block(depth - 1);
        self.line("}");
    }

    /// Writes one statement. It returns the buffer that this has put on the heap, if any.
    fn statement(&mut self, depth: usize) -> Option<View> {
        // Half of the time it is one of the latest, so that views are taken of views.
        let among = if self.random.one_in(2) { self.views.len().saturating_sub(2) } else { 0 };
        let view = self.random.pick(&self.views[among..]).clone();
        let rank = view.sizes.len();
        match self.below(22) {
            0..=2 => {
                let op = *self.random.pick(&["alloc", "alloca"]);
                let sizes = (0..self.below(4)).map(|_| 1 + self.below(4)).collect();
                let new = self.allocate(op, sizes);
                self.fill(&new);
                self.views.push(new.clone());
                return (op == "alloc").then_some(new);
            }
            3 => {
                let new = self.allocate("alloc", view.sizes.clone());
                self.copy(&view, &new);
                self.update(&new);
                if view.is_writable {
                    self.copy(&new, &view);
                }
                self.views.push(new.clone());
                return Some(new);
            }
            4..=6 if rank > 0 => self.subview(&view),
            7 if rank > 1 => self.transpose(&view),
            8 if rank > 1 && view.is_dense => self.collapse(&view),
            7 | 8 if rank == 1 => self.expand(&view),
            9 => self.cast_through_unranked(&view),
            10 if view.layout.is_none() => self.flatten(&view),
            11 if view.is_writable => self.call(&view),
            12 | 13 if depth > 0 => self.nested(depth),
            14 => self.read_all(&view),
            15..=18 if view.is_writable => self.update(&view),
            _ => {
                let element = self.any_element(&view);
                let value = self.define(format!("memref.load {element} : {}", view.ty()));
                self.absorb(&value);
            }
        }
        None
    }

    fn block(&mut self, depth: usize) {
        let outer_views = self.views.len();
        let owned: Vec<View> = (0..4 + 6 * depth).filter_map(|_| self.statement(depth)).collect();
        self.views.truncate(outer_views);
        for mut buffer in owned {
            if buffer.sizes.len() == 1 && self.random.one_in(2) {
                let length = 1 + self.below(buffer.sizes[0]);
                let size = self.index(length);
                let name =
                    self.define(format!("memref.realloc {}({size}) : {} to memref<?xi64>", buffer.name, buffer.ty()));
                buffer = View::dense(name, vec![length], vec![None]);
            }
            if self.random.one_in(2) {
                self.read_all(&buffer);
            }
            self.line(format!("memref.dealloc {} : {}", buffer.name, buffer.ty()));
        }
    }

    fn function_body(&mut self, depth: usize) {
        self.line("%cell = memref.get_global @zero : memref<index>\n%zero = memref.load %cell[] : memref<index>");
        self.line("%one = arith.constant 1 : index\n%mix = arith.constant 1000003 : i64");
        self.line("%digest = memref.alloca() : memref<i64>\nmemref.store %mix, %digest[] : memref<i64>");
        self.line(
            "%table = memref.get_global @table : memref<2x3xi64>\n%shared = memref.get_global @shared : memref<4xi64>",
        );
        let table = View::dense("%table".to_owned(), vec![2, 3], vec![Some(2), Some(3)]);
        self.views.insert(0, View { is_writable: false, ..table });
        self.views.insert(0, View::dense("%shared".to_owned(), vec![4], vec![Some(4)]));
        self.block(depth);
        self.views.clear();
        let digest = self.digest();
        self.line(format!("return {digest} : i64\n}}"));
    }

    /// Writes a function that takes a memref of rank `number + 1`, and uses only its first element by index.
    fn callee(&mut self, number: usize) {
        let whole = View::dense("%whole".to_owned(), vec![1; number + 1], Vec::new()).forgotten();
        self.line(format!("func.func private @f{number}(%whole: {}) -> i64 {{", whole.ty()));
        let [zeros, ones] = ["0", "1"].map(|entry| vec![entry; number + 1].join(", "));
        let first = View { stated_sizes: vec![Some(1); number + 1], ..whole.clone() };
        self.derive(&format!("subview %whole[{zeros}] [{ones}] [{ones}]"), &whole, "to", first);
        self.function_body(1);
        self.callees.push(whole);
    }
}
