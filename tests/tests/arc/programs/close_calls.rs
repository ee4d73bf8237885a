//! Steps in which one retain is all that keeps an object alive, so that a wrong pair shows at once.

use std::fmt::Write;

use super::{Name, REF, Writer};

impl Writer {
    /// A new object that owns another.
    fn parent(&mut self) -> Name {
        let child = self.allocate_with("loud");
        let parent = self.allocate_with("loud");
        let field = self.value(&format!("arc.field {}[1] : {REF}", parent.text));
        emit!(self, "arc.store {}, {field} : {REF}", child.text);
        parent
    }

    /// Something that may empty `cell`.
    fn hazard(&mut self, cell: &str) {
        match self.random.below(6) {
            0 | 1 => emit!(self, "func.call @empty({cell}) : (!arc.address) -> ()"),
            2 => self.disturb(),
            3 | 4 => self.call(),
            _ => self.steps(2),
        }
    }

    /// Retains what only a global owns, while that may be emptied.
    pub(super) fn guard(&mut self) {
        let (cell, is_filled) = (self.value("arc.address_of @cells"), self.noise > 0);
        if is_filled {
            emit!(self, "func.call @empty({cell}) : (!arc.address) -> ()");
            let parent = self.parent();
            emit!(self, "arc.store {}, {cell} : {REF}", parent.text);
        }
        let name = self.object(&format!("func.call @fetch({cell}) : (!arc.address) -> {REF}"), !is_filled);
        let (text, count) = (name.text.clone(), 1 + usize::from(self.chance(3)));
        self.scope.lent.push(name);
        if !self.is_nested && count == 1 && self.chance(3) {
            let (flip, [first, second, join]) = (self.flip(), [(); 3].map(|()| self.fresh('^')));
            emit!(self, "cf.cond_br {flip}, {first}, {second}\n{first}:\narc.retain {text} : {REF}");
            emit!(self, "func.call @empty({cell}) : (!arc.address) -> ()");
            emit!(self, "func.call @announce(%one) : (i64) -> ()\ncf.br {join}");
            emit!(
                self,
                "{second}:\narc.retain {text} : {REF}\nfunc.call @announce(%one) : (i64) -> ()\ncf.br {join}\n{join}:"
            );
        } else {
            emit!(self, "arc.retain {text} by {count} : {REF}");
            if self.testing == 2 && self.chance(2) {
                let probe = self.value("func.constant @probe : (!arc.address) -> ()");
                emit!(self, "func.call_indirect {probe}({cell}) : (!arc.address) -> ()");
            }
            self.hazard(&cell);
        }
        self.scope.lent.pop();
        let field = (is_filled && self.chance(2)).then(|| self.value(&format!("arc.field {text}[1] : {REF}")));
        let child = field.map(|field| self.value(&format!("arc.load {field} : {REF}")));
        child.iter().for_each(|child| emit!(self, "arc.retain {child} : {REF}"));
        if count == 2 {
            emit!(self, "arc.release {text} : {REF}");
            self.check(&text);
        }
        emit!(self, "arc.release {text} : {REF}");
        child.iter().for_each(|child| emit!(self, "arc.release {child} : {REF}"));
    }

    /// Reads a global twice, and between may empty it by a destructor or through another address.
    pub(super) fn reload(&mut self) {
        let (cell, trigger) = (self.value("arc.address_of @cells"), self.allocate_with("clearing"));
        let first = self.object(&format!("arc.load {cell} : {REF}"), true);
        emit!(self, "arc.retain {} : {REF}", first.text);
        match self.random.below(3) {
            0 => emit!(self, "arc.release {} : {REF}", trigger.text),
            1 => {
                emit!(self, "arc.store {}, %cells : {REF}", trigger.text);
                self.scope.owned.push(first.clone());
            }
            _ => self.scope.owned.push(trigger),
        }
        let second = self.object(&format!("arc.load {cell} : {REF}"), true);
        emit!(self, "arc.store %null, {cell} : {REF}");
        self.scope.owned.extend([first, second]);
    }
}
