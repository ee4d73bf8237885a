//! Seeded programs on vectors. They have no undefined behaviour and no poison, and their floats are small whole numbers, so each
//! has one right result however it is compiled.

use super::Random;

/// The size of both dimensions of each memref.
const SIZE: usize = 6;
const ELEMENTS: [&str; 4] = ["i32", "f32", "i8", "index"];
const INTEGER_KINDS: [&str; 9] = ["add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor"];
const FLOAT_KINDS: [&str; 5] = ["add", "minnumf", "maxnumf", "minimumf", "maximumf"];

fn join<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn vector_type(shape: &[usize], element: &str) -> String {
    format!("vector<{}{element}>", shape.iter().map(|size| format!("{size}x")).collect::<String>())
}

/// The same, but a scalar if there are no dimensions.
fn part_type(shape: &[usize], element: &str) -> String {
    if shape.is_empty() { element.to_owned() } else { vector_type(shape, element) }
}

#[derive(Clone)]
struct Vector {
    name: String,
    shape: Vec<usize>,
}

struct Generator {
    random: Random,
    /// The one element type of the program.
    element: &'static str,
    prints: bool,
    body: String,
    names: usize,
    /// The vectors that later steps may take.
    pool: Vec<Vector>,
    digest: String,
}

/// A module whose `@main` takes so many random `steps`, and returns an `i64` digest of each result and of its memory. If it
/// `prints`, it shows each of those too.
pub(super) fn program(seed: u64, steps: usize, prints: bool) -> String {
    let mut random = Random::new(seed);
    let element = *random.pick(&ELEMENTS);
    let digest = "%start".to_owned();
    let mut generator = Generator { random, element, prints, body: String::new(), names: 0, pool: Vec::new(), digest };
    for _ in 0..steps {
        let step = *generator.random.pick(&STEPS);
        step(&mut generator);
    }
    generator.finish()
}

const STEPS: [fn(&mut Generator); 21] = [
    Generator::broadcast,
    Generator::extract,
    Generator::insert,
    Generator::slices,
    Generator::shuffle,
    Generator::interleave,
    Generator::transpose,
    Generator::reverse_elements,
    Generator::bitcast,
    Generator::reduction,
    Generator::multi_reduction,
    Generator::contract,
    Generator::outer_product,
    Generator::scan,
    Generator::load_and_store,
    Generator::stack_slot,
    Generator::masked_access,
    Generator::transfer,
    Generator::transfer,
    Generator::transfer,
    Generator::accumulate_in_loop,
];

/// Operands and results.
impl Generator {
    fn line(&mut self, text: String) {
        self.body += &format!("  {text}\n");
    }

    fn define(&mut self, op: String) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(format!("{name} = {op}"));
        name
    }

    fn is_float(&self) -> bool {
        self.element == "f32"
    }

    fn ty(&self, shape: &[usize]) -> String {
        vector_type(shape, self.element)
    }

    fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.random.below(most - least + 1)
    }

    fn shape(&mut self, rank: usize) -> Vec<usize> {
        (0..rank).map(|_| self.between(1, 4)).collect()
    }

    fn permutation(&mut self, length: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..length).collect();
        for position in 1..length {
            order.swap(position, self.random.below(position + 1));
        }
        order
    }

    /// A number that is not 0, since a reduction may give either of the two zeros.
    fn literal(&mut self) -> String {
        let number = *self.random.pick(&[-3, -2, -1, 1, 2, 3, 4]);
        if self.is_float() { format!("{number}.0") } else { number.to_string() }
    }

    /// An index with this value, which passes may or may not know.
    fn index(&mut self, value: usize) -> String {
        let constant = self.define(format!("arith.constant {value} : index"));
        if self.random.one_in(2) { constant } else { self.define(format!("arith.addi {constant}, %hidden : index")) }
    }

    /// The indices of an element of a memref, with so much `room` from there on in each dimension.
    fn indices(&mut self, room: [usize; 2]) -> String {
        join(room.map(|needed| {
            let start = self.between(0, SIZE - needed);
            self.index(start)
        }))
    }

    fn scalar(&mut self) -> String {
        if self.random.one_in(2) {
            let literal = self.literal();
            return self.define(format!("arith.constant {literal} : {}", self.element));
        }
        let indices = self.indices([1, 1]);
        self.define(format!("memref.load %plain[{indices}] : memref<{SIZE}x{SIZE}x{}>", self.element))
    }

    fn dense(&mut self, shape: &[usize], element: &str, literal: &mut dyn FnMut(&mut Self) -> String) -> String {
        let mut parts: Vec<String> = (0..shape.iter().product()).map(|_| literal(self)).collect();
        for &size in shape.iter().rev() {
            parts = parts.chunks(size).map(|row| format!("[{}]", join(row))).collect();
        }
        self.define(format!("arith.constant dense<{}> : {}", parts[0], vector_type(shape, element)))
    }

    /// An old or a new vector of this shape.
    fn vector(&mut self, shape: &[usize]) -> String {
        let count: usize = shape.iter().product();
        let ty = self.ty(shape);
        let fitting: Vec<Vector> =
            self.pool.iter().filter(|it| it.shape.iter().product::<usize>() == count).cloned().collect();
        if !fitting.is_empty() && !self.random.one_in(3) {
            let old = self.random.pick(&fitting).clone();
            return self.define(format!("vector.shape_cast {} : {} to {ty}", old.name, self.ty(&old.shape)));
        }
        match self.random.below(4) {
            0 => self.dense(shape, self.element, &mut Self::literal),
            1 => {
                let scalar = self.scalar();
                self.define(format!("vector.broadcast {scalar} : {} to {ty}", self.element))
            }
            _ => {
                let scalars = [self.scalar(), self.scalar(), self.scalar(), self.scalar(), self.scalar()];
                let elements = join((0..count).map(|_| self.random.pick(&scalars)));
                self.define(format!("vector.from_elements {elements} : {ty}"))
            }
        }
    }

    fn part(&mut self, shape: &[usize]) -> String {
        if shape.is_empty() { self.scalar() } else { self.vector(shape) }
    }

    /// A vector with dimensions. It is often the latest, which makes chains.
    fn any_vector(&mut self) -> Vector {
        let latest = self.pool.last().filter(|it| !it.shape.is_empty() && it.shape.iter().product::<usize>() <= 32);
        if let Some(latest) = latest.cloned().filter(|_| !self.random.one_in(3)) {
            return latest;
        }
        let rank = *self.random.pick(&[1, 1, 2, 3]);
        let shape = self.shape(rank);
        Vector { name: self.vector(&shape), shape }
    }

    fn mask(&mut self, shape: &[usize]) -> String {
        let ty = vector_type(shape, "i1");
        match self.random.below(3) {
            0 => self.dense(shape, "i1", &mut |it| (!it.random.one_in(3)).to_string()),
            1 => {
                let bounds = join(shape.iter().map(|&size| self.between(1, size)));
                self.define(format!("vector.constant_mask [{bounds}] : {ty}"))
            }
            _ => {
                let bounds = join(shape.iter().map(|&size| {
                    let bound = self.between(0, size + 1);
                    self.index(bound)
                }));
                self.define(format!("vector.create_mask {bounds} : {ty}"))
            }
        }
    }

    fn kind(&mut self) -> &'static str {
        let kinds: &[&str] = if self.is_float() { &FLOAT_KINDS } else { &INTEGER_KINDS };
        self.random.pick::<&str>(kinds)
    }

    /// `op`, which gives a `result`, sometimes under a mask of this shape.
    fn maybe_masked(&mut self, op: String, shape: &[usize], result: &str) -> String {
        if !self.random.one_in(3) {
            return op;
        }
        format!("vector.mask {} {{ {op} }} : {} -> {result}", self.mask(shape), vector_type(shape, "i1"))
    }

    /// Makes the scalar `value` a part of the program's result.
    fn observe_scalar(&mut self, value: &str) {
        let vector = self.define(format!("vector.broadcast {value} : {} to {}", self.element, self.ty(&[1])));
        self.observe(&vector, &[1]);
    }

    /// Makes `vector` a part of the program's result.
    fn observe(&mut self, vector: &str, shape: &[usize]) {
        let (ty, count) = (self.ty(shape), shape.iter().product());
        if self.prints {
            self.line(format!("vector.print {vector} : {ty}"));
        }
        let (flat, wide) = (self.ty(&[count]), vector_type(&[count], "i64"));
        let cast = match self.element {
            "f32" => "fptosi",
            "index" => "index_cast",
            _ => "extsi",
        };
        let elements = self.define(format!("vector.shape_cast {vector} : {ty} to {flat}"));
        let numbers = self.define(format!("arith.{cast} {elements} : {flat} to {wide}"));
        let weights = self.dense(&[count], "i64", &mut |it| it.between(1, 1 << 20).to_string());
        let terms = self.define(format!("arith.muli {numbers}, {weights} : {wide}"));
        let scaled = self.define(format!("arith.muli {}, %start : i64", self.digest));
        self.digest = self.define(format!("vector.reduction <add>, {terms}, {scaled} : {wide} into i64"));
    }

    /// Defines a vector of this shape, observes it, and offers it to later steps.
    fn keep(&mut self, op: String, shape: &[usize]) {
        let name = self.define(op);
        self.observe(&name, shape);
        self.pool.push(Vector { name, shape: shape.to_vec() });
    }

    /// Defines and observes a vector or a scalar whose numbers may be too large to compute with again.
    fn computed(&mut self, op: String, shape: &[usize]) {
        let name = self.define(op);
        if shape.is_empty() { self.observe_scalar(&name) } else { self.observe(&name, shape) }
    }

    /// One of the memrefs, with its type, and whether its last stride is 1.
    fn memref(&mut self) -> (&'static str, String, bool) {
        match self.random.below(3) {
            0 => ("%plain", format!("memref<{SIZE}x{SIZE}x{}>", self.element), true),
            1 => ("%dynamic", format!("memref<?x?x{}>", self.element), true),
            _ => ("%strided", format!("memref<{SIZE}x{SIZE}x{}, strided<[1, {SIZE}]>>", self.element), false),
        }
    }

    fn finish(mut self) -> String {
        let (element, row) = (self.element, self.ty(&[SIZE]));
        let plain = format!("memref<{SIZE}x{SIZE}x{element}>");
        for position in 0..SIZE {
            let position = self.index(position);
            self.keep(format!("vector.load %plain[{position}, %hidden] : {plain}, {row}"), &[SIZE]);
        }
        let contents = join((0..SIZE).map(|_| format!("[{}]", join((0..SIZE).map(|_| self.literal())))));
        format!(
            "memref.global @cells : {plain} = dense<[{contents}]>
memref.global @zero : memref<index> = dense<0>
func.func @main() -> i64 {{
  %start = arith.constant 1000003 : i64
  %cell = memref.get_global @zero : memref<index>
  %hidden = memref.load %cell[] : memref<index>
  %plain = memref.get_global @cells : {plain}
  %dynamic = memref.cast %plain : {plain} to memref<?x?x{element}>
  %strided = memref.reinterpret_cast %plain to offset: [0], sizes: [{SIZE}, {SIZE}], strides: [1, {SIZE}]
    : {plain} to memref<{SIZE}x{SIZE}x{element}, strided<[1, {SIZE}]>>
{}  return {} : i64
}}
",
            self.body, self.digest
        )
    }
}

/// The steps that move elements.
impl Generator {
    fn broadcast(&mut self) {
        let source =
            if self.random.one_in(4) { Vector { name: self.vector(&[]), shape: vec![] } } else { self.any_vector() };
        let added = self.between(0, 1);
        let mut shape = self.shape(added);
        shape.extend(source.shape.iter().map(|&size| if size == 1 { self.between(1, 3) } else { size }));
        self.keep(
            format!("vector.broadcast {} : {} to {}", source.name, self.ty(&source.shape), self.ty(&shape)),
            &shape,
        );
    }

    /// A position in a vector of this shape, and the shape of the part there.
    fn position(&mut self, shape: &[usize]) -> (String, Vec<usize>) {
        let (outer, inner) = shape.split_at(self.between(1, shape.len()));
        let indices = outer.iter().map(|&size| {
            let index = self.random.below(size);
            if self.random.one_in(4) { self.index(index) } else { index.to_string() }
        });
        (join(indices), inner.to_vec())
    }

    fn extract(&mut self) {
        let Vector { name, shape } = self.any_vector();
        let (position, part) = self.position(&shape);
        let op =
            format!("vector.extract {name}[{position}] : {} from {}", part_type(&part, self.element), self.ty(&shape));
        if part.is_empty() { self.computed(op, &part) } else { self.keep(op, &part) }
    }

    fn insert(&mut self) {
        let Vector { name, shape } = self.any_vector();
        let (position, part) = self.position(&shape);
        let (value, part) = (self.part(&part), part_type(&part, self.element));
        self.keep(format!("vector.insert {value}, {name}[{position}] : {part} into {}", self.ty(&shape)), &shape);
    }

    fn slices(&mut self) {
        let Vector { name, shape } = self.any_vector();
        let sizes: Vec<usize> = shape.iter().map(|&size| self.between(1, size)).collect();
        let offsets = join(shape.iter().zip(&sizes).map(|(whole, size)| self.between(0, whole - size)));
        let (whole, ones) = (self.ty(&shape), |count| join(vec![1; count]));
        if self.random.one_in(2) {
            let fields =
                format!("offsets = [{offsets}], sizes = [{}], strides = [{}]", join(&sizes), ones(sizes.len()));
            return self.keep(
                format!("vector.extract_strided_slice {name} {{{fields}}} : {whole} to {}", self.ty(&sizes)),
                &sizes,
            );
        }
        let part = &sizes[self.random.below(sizes.len())..];
        let (value, fields) = (self.vector(part), format!("offsets = [{offsets}], strides = [{}]", ones(part.len())));
        self.keep(
            format!("vector.insert_strided_slice {value}, {name} {{{fields}}} : {} into {whole}", self.ty(part)),
            &shape,
        );
    }

    fn shuffle(&mut self) {
        let first = self.any_vector();
        let [other, result] = [(); 2].map(|()| [&[self.between(1, 4)], &first.shape[1..]].concat());
        let second = self.vector(&other);
        let mask = join((0..result[0]).map(|_| self.random.below(first.shape[0] + other[0])));
        let types = join([self.ty(&first.shape), self.ty(&other)]);
        self.keep(format!("vector.shuffle {}, {second} [{mask}] : {types}", first.name), &result);
    }

    fn interleave(&mut self) {
        let Vector { name, shape } = self.any_vector();
        let (other, mut doubled) = (self.vector(&shape), shape.clone());
        doubled[shape.len() - 1] *= 2;
        let (half, whole) = (self.ty(&shape), self.ty(&doubled));
        self.keep(format!("vector.interleave {name}, {other} : {half} -> {whole}"), &doubled);
        let (source, halves) = (self.vector(&doubled), format!("%halves{}", self.names));
        self.line(format!("{halves}:2 = vector.deinterleave {source} : {whole} -> {half}"));
        self.observe(&format!("{halves}#0"), &shape);
        self.observe(&format!("{halves}#1"), &shape);
    }

    fn transpose(&mut self) {
        let Vector { name, shape } = self.any_vector();
        let order = self.permutation(shape.len());
        let result: Vec<usize> = order.iter().map(|&dimension| shape[dimension]).collect();
        self.keep(
            format!("vector.transpose {name}, [{}] : {} to {}", join(order), self.ty(&shape), self.ty(&result)),
            &result,
        );
    }

    fn reverse_elements(&mut self) {
        let Vector { name, shape } = self.any_vector();
        let (count, ty, all) = (shape.iter().product(), self.ty(&shape), format!("%all{}", self.names));
        self.line(format!("{all}:{count} = vector.to_elements {name} : {ty}"));
        let mut elements: Vec<String> = (0..count).map(|number: usize| format!("{all}#{number}")).collect();
        if self.random.one_in(2) {
            elements.reverse();
        }
        self.keep(format!("vector.from_elements {} : {ty}", join(elements)), &shape);
    }

    /// Shuffles the bytes of two `i32`s.
    fn bitcast(&mut self) {
        if self.element != "i32" {
            return;
        }
        let (source, words) = (self.vector(&[2]), self.ty(&[2]));
        let bytes = self.define(format!("vector.bitcast {source} : {words} to vector<8xi8>"));
        let mask = join(self.permutation(8));
        let mixed = self.define(format!("vector.shuffle {bytes}, {bytes} [{mask}] : vector<8xi8>, vector<8xi8>"));
        self.keep(format!("vector.bitcast {mixed} : vector<8xi8> to {words}"), &[2]);
    }
}

/// The steps that compute.
impl Generator {
    fn reduction(&mut self) {
        let shape = self.shape(1);
        let (source, kind) = (self.vector(&shape), self.kind());
        let types = format!("{} into {}", self.ty(&shape), self.element);
        let mut op = format!("vector.reduction <{kind}>, {source} : {types}");
        if self.random.one_in(2) {
            op = format!("vector.reduction <{kind}>, {source}, {} : {types}", self.scalar());
            op = self.maybe_masked(op, &shape, self.element);
        }
        self.computed(op, &[]);
    }

    fn multi_reduction(&mut self) {
        let Vector { name, shape } = self.any_vector();
        let mut reduced = self.permutation(shape.len());
        reduced.truncate(self.between(1, shape.len()));
        reduced.sort_unstable();
        let kept: Vec<usize> = (0..shape.len()).filter(|it| !reduced.contains(it)).map(|it| shape[it]).collect();
        let (acc, kind, result) = (self.part(&kept), self.kind(), part_type(&kept, self.element));
        let op = format!(
            "vector.multi_reduction <{kind}>, {name}, {acc} [{}] : {} to {result}",
            join(reduced),
            self.ty(&shape)
        );
        let op = self.maybe_masked(op, &shape, &result);
        self.computed(op, &kept);
    }

    /// Iterator 0 is contracted, and each of the others runs along one factor or both.
    fn contract(&mut self) {
        let rank = self.between(1, 3);
        let space = self.shape(rank);
        let mut operands = [vec![0], vec![0], vec![]];
        for iterator in 1..rank {
            for &operand in *self.random.pick(&[&[0, 2][..], &[1, 2], &[0, 1, 2]]) {
                let position = self.between(0, operands[operand].len());
                operands[operand].insert(position, iterator);
            }
        }
        let names = |iterators: &[usize]| join(iterators.iter().map(|it| format!("d{it}")));
        let all = names(&Vec::from_iter(0..rank));
        let maps = join(operands.iter().map(|iterators| format!("affine_map<({all}) -> ({})>", names(iterators))));
        let kinds = join((0..rank).map(|it| if it == 0 { "\"reduction\"" } else { "\"parallel\"" }));
        let shapes = operands.map(|iterators| iterators.iter().map(|&it| space[it]).collect::<Vec<_>>());
        let values = join(shapes.iter().map(|shape| self.part(shape)));
        let (lhs, rhs, result) = (self.ty(&shapes[0]), self.ty(&shapes[1]), part_type(&shapes[2], self.element));
        let fields = format!("indexing_maps = [{maps}], iterator_types = [{kinds}]");
        let op = self.maybe_masked(
            format!("vector.contract {{{fields}}} {values} : {lhs}, {rhs} into {result}"),
            &space,
            &result,
        );
        self.computed(op, &shapes[2]);
    }

    fn outer_product(&mut self) {
        let rank = self.between(1, 2);
        let shape = self.shape(rank);
        let (lhs, rhs) = (self.vector(&shape[..1]), self.part(&shape[1..]));
        let types = join([self.ty(&shape[..1]), part_type(&shape[1..], self.element)]);
        let mut op = format!("vector.outerproduct {lhs}, {rhs} : {types}");
        if !self.random.one_in(3) {
            let (acc, kind) = (self.vector(&shape), self.kind());
            op = format!("vector.outerproduct {lhs}, {rhs}, {acc} {{kind = #vector.kind<{kind}>}} : {types}");
            op = self.maybe_masked(op, &shape, &self.ty(&shape));
        }
        self.computed(op, &shape);
    }

    fn scan(&mut self) {
        let Vector { name, shape } = self.any_vector();
        let (along, mut others) = (self.random.below(shape.len()), shape.clone());
        others.remove(along);
        let (initial, kind, results) = (self.vector(&others), self.kind(), format!("%scan{}", self.names));
        let fields = format!("inclusive = {}, reduction_dim = {along}", self.random.one_in(2));
        let types = join([self.ty(&shape), self.ty(&others)]);
        self.line(format!("{results}:2 = vector.scan <{kind}>, {name}, {initial} {{{fields}}} : {types}"));
        self.observe(&format!("{results}#0"), &shape);
        self.observe(&format!("{results}#1"), &others);
    }
}

/// The steps that access memory.
impl Generator {
    fn load_and_store(&mut self) {
        let (memref, memref_type, is_adjacent) = self.memref();
        let rank = if is_adjacent { *self.random.pick(&[0, 1, 1, 1, 2]) } else { 0 };
        let shape = self.shape(rank);
        let room = [&[1, 1][rank..], &shape].concat();
        let (indices, ty) = (self.indices([room[0], room[1]]), self.ty(&shape));
        // Several accesses to one place give the passes something to forward or remove.
        for _ in 0..self.between(1, 3) {
            if self.random.one_in(2) {
                self.keep(format!("vector.load {memref}[{indices}] : {memref_type}, {ty}"), &shape);
            } else {
                let value = self.vector(&shape);
                self.line(format!("vector.store {value}, {memref}[{indices}] : {memref_type}, {ty}"));
            }
        }
    }

    /// A small buffer that may be promoted, with accesses of several lengths that overlap.
    fn stack_slot(&mut self) {
        let memref = format!("memref<4x{}>", self.element);
        let slot = self.define(format!("memref.alloca() : {memref}"));
        for number in 0..4 {
            let length = if number == 0 { 4 } else { *self.random.pick(&[1, 2, 4, 4]) };
            let start = self.between(0, 4 - length);
            let (start, ty) = (self.define(format!("arith.constant {start} : index")), self.ty(&[length]));
            if number > 0 && self.random.one_in(2) {
                self.keep(format!("vector.load {slot}[{start}] : {memref}, {ty}"), &[length]);
            } else if length == 1 {
                let value = self.scalar();
                self.line(format!("memref.store {value}, {slot}[{start}] : {memref}"));
            } else {
                let value = self.vector(&[length]);
                self.line(format!("vector.store {value}, {slot}[{start}] : {memref}, {ty}"));
            }
        }
    }

    fn masked_access(&mut self) {
        let (memref, memref_type, is_adjacent) = self.memref();
        let shape = self.shape(1);
        let (mask, vector, place) = (self.mask(&shape), self.vector(&shape), self.indices([1, shape[0]]));
        let (mut place, mut types, ty) = (format!("{memref}[{place}]"), memref_type, self.ty(&shape));
        let families = [("gather", "scatter"), ("maskedload", "maskedstore"), ("expandload", "compressstore")];
        let (load, store) = *self.random.pick(&families[..if is_adjacent { 3 } else { 2 }]);
        if load == "gather" {
            let offset = *self.random.pick(&["i32", "index"]);
            place += &format!("[{}]", self.dense(&shape, offset, &mut |it| it.random.below(shape[0]).to_string()));
            types += &format!(", {}", vector_type(&shape, offset));
        }
        let rest = format!("{place}, {mask}, {vector} : {types}, {}, {ty}", vector_type(&shape, "i1"));
        if self.random.one_in(2) {
            self.keep(format!("vector.{load} {rest} into {ty}"), &shape);
        } else {
            self.line(format!("vector.{store} {rest}"));
        }
    }

    fn transfer(&mut self) {
        let (memref, memref_type, _) = self.memref();
        let is_read = !self.random.one_in(3);
        let rank = *self.random.pick(&[0, 1, 1, 1, 2, 2]);
        let shape = self.shape(rank);
        // For each dimension of the vector, that of the memref which it runs along.
        let order = self.permutation(2);
        let axes: Vec<Option<usize>> =
            (0..rank).map(|it| Some(order[it]).filter(|_| !is_read || !self.random.one_in(5))).collect();
        let in_bounds: Vec<bool> = axes.iter().map(|axis| axis.is_none() || self.random.one_in(2)).collect();
        let mut room = [1, 1];
        let mut mask_shape = Vec::new();
        for (axis, room) in room.iter_mut().enumerate() {
            if let Some(position) = axes.iter().position(|&it| it == Some(axis)) {
                *room = if in_bounds[position] { shape[position] } else { 0 };
                mask_shape.push(shape[position]);
            }
        }
        let results = join(axes.iter().map(|axis| axis.map_or("0".to_owned(), |axis| format!("d{axis}"))));
        let fields =
            format!("{{in_bounds = [{}], permutation_map = affine_map<(d0, d1) -> ({results})>}}", join(in_bounds));
        let (place, ty) = (format!("{memref}[{}]", self.indices(room)), self.ty(&shape));
        let mut masks =
            [(); 2].map(|()| (!mask_shape.is_empty() && self.random.one_in(3)).then(|| self.mask(&mask_shape)));
        let own = masks[0].take().map_or(String::new(), |mask| format!(", {mask}"));
        let mask_type = vector_type(&mask_shape, "i1");

        if !is_read {
            let op =
                format!("vector.transfer_write {}, {place}{own} {fields} : {ty}, {memref_type}", self.vector(&shape));
            return self.line(
                masks[1].take().map_or(op.clone(), |mask| format!("vector.mask {mask} {{ {op} }} : {mask_type}")),
            );
        }
        let mut op = format!("vector.transfer_read {place}, {}{own} {fields} : {memref_type}, {ty}", self.scalar());
        if let Some(mask) = masks[1].take() {
            let passthru = if self.random.one_in(3) { format!(", {}", self.vector(&shape)) } else { String::new() };
            op = format!("vector.mask {mask}{passthru} {{ {op} }} : {mask_type} -> {ty}");
        }
        self.keep(op, &shape);
    }

    /// A loop with a load that does not depend on its counter, and perhaps a store that may overlap it.
    fn accumulate_in_loop(&mut self) {
        let shape = self.shape(1);
        let (ty, memref) = (self.ty(&shape), format!("memref<{SIZE}x{SIZE}x{}>", self.element));
        let (start, value) = (self.vector(&shape), self.vector(&shape));
        let (read, written) = (self.indices([SIZE, shape[0]]), self.indices([SIZE, shape[0]]));
        let [zero, one, three] = [0, 1, 3].map(|number| self.define(format!("arith.constant {number} : index")));
        let store = if self.random.one_in(2) {
            format!("vector.store {value}, %plain[{written}] : {memref}, {ty}")
        } else {
            String::new()
        };
        let add = if self.is_float() {
            format!("vector.fma %loaded, {value}, %sum")
        } else {
            "arith.addi %loaded, %sum".to_owned()
        };
        let op = format!(
            "scf.for %i = {zero} to {three} step {one} iter_args(%sum = {start}) -> {ty} {{
    %loaded = vector.load %plain[{read}] : {memref}, {ty}
    {store}
    %next = {add} : {ty}
    scf.yield %next : {ty}
  }}"
        );
        self.computed(op, &shape);
    }
}
