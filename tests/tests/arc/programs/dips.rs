//! Steps in which an object's count falls to 1 and rises again inside a pair, in ways that hide from the function which
//! holds the references. No outer reference covers such a pair.

use std::fmt::Write;

use super::{REF, Writer};

impl Writer {
    /// Makes an object with three references, of which something gives up two and gets them back.
    pub(super) fn dip(&mut self) {
        let object = self.allocate_with("loud").text;
        let stash = self.value("arc.address_of @stash");
        emit!(self, "arc.store {object}, {stash} : {REF}");
        let alias = self.hidden_name(&object, &stash);

        emit!(self, "arc.retain {object} : {REF}");
        self.interruption(&object);
        match self.random.below(if self.is_nested { 2 } else { 4 }) {
            0 | 1 => self.pair_round_dip(&object, &alias),
            2 => self.dip_in_one_arm(&object, &alias),
            _ => self.dip_in_loop(&object, &alias),
        }
        emit!(self, "arc.store %null, {stash} : {REF}");
        for _ in 0..2 {
            self.interruption(&object);
            let name = if self.chance(6) { &alias } else { &object };
            emit!(self, "arc.release {name} : {REF}");
        }
    }

    /// Another name for `object`, which `stash` points to.
    fn hidden_name(&mut self, object: &str, stash: &str) -> String {
        match self.random.below(3) {
            0 => self.value(&format!("arc.load {stash} : {REF}")),
            1 => self.value(&format!("func.call @fetch({stash}) : (!arc.address) -> {REF}")),
            _ => {
                let flip = self.flip();
                self.value(&format!("arith.select {flip}, {object}, {object} : {REF}"))
            }
        }
    }

    /// Often nothing. Else something that prints, may release, or shows the count.
    fn interruption(&mut self, object: &str) {
        match self.random.below(6) {
            0 => emit!(self, "func.call @announce(%one) : (i64) -> ()"),
            1 => emit!(self, "func.call @outside() : () -> ()"),
            2 => self.check(object),
            _ => {}
        }
    }

    fn pair_round_dip(&mut self, object: &str, alias: &str) {
        emit!(self, "arc.retain {object} : {REF}");
        match self.random.below(7) {
            0 => {
                emit!(self, "func.call @give_up_two({object}) : ({REF}) -> ()");
                self.interruption(object);
                emit!(self, "func.call @take_two({object}) : ({REF}) -> ()");
            }
            1 => {
                emit!(self, "arc.release {alias} by 2 : {REF}");
                self.interruption(object);
                emit!(self, "arc.retain {alias} by 2 : {REF}");
            }
            2 => emit!(self, "func.call @dip({alias}) : ({REF}) -> ()"),
            3 => emit!(self, "func.call @dip_stashed() : () -> ()"),
            4 => emit!(self, "func.call @dip_outside() : () -> ()"),
            5 => {
                let callee = self.value("func.constant @dip_stashed : () -> ()");
                emit!(self, "func.call_indirect {callee}() : () -> ()");
            }
            _ => {
                let trigger = self.allocate_with("dipping").text;
                emit!(self, "arc.release {trigger} : {REF}");
            }
        }
        emit!(self, "arc.release {object} : {REF}");
    }

    fn dip_in_one_arm(&mut self, object: &str, alias: &str) {
        let (flip, arm, join) = (self.flip(), self.fresh('^'), self.fresh('^'));
        emit!(self, "cf.cond_br {flip}, {arm}, {join}\n{arm}:");
        self.pair_round_dip(object, alias);
        emit!(self, "cf.br {join}\n{join}:");
    }

    /// The loop runs twice.
    fn dip_in_loop(&mut self, object: &str, alias: &str) {
        let (head, exit, turn) = (self.fresh('^'), self.fresh('^'), self.fresh('%'));
        emit!(self, "cf.br {head}(%zero : i64)\n{head}({turn}: i64):");
        self.pair_round_dip(object, alias);
        self.interruption(object);
        let again = self.value(&format!("arith.cmpi eq, {turn}, %zero : i64"));
        emit!(self, "cf.cond_br {again}, {head}(%one : i64), {exit}\n{exit}:");
    }

    /// A loop that runs twice, whose pair is all that keeps its object alive in the last turn.
    pub(super) fn guard_in_loop(&mut self) {
        let cell = self.value("arc.address_of @cells");
        emit!(self, "func.call @empty({cell}) : (!arc.address) -> ()");
        let object = self.allocate_with("loud").text;
        emit!(self, "arc.store {object}, {cell} : {REF}");

        let (head, exit, turn) = (self.fresh('^'), self.fresh('^'), self.fresh('%'));
        emit!(self, "cf.br {head}(%zero : i64)\n{head}({turn}: i64):");
        if self.chance(3) {
            self.check(&object);
        }
        emit!(self, "arc.retain {object} : {REF}");
        let again = self.value(&format!("arith.cmpi eq, {turn}, %zero : i64"));
        emit!(self, "scf.if {again} {{\n}} else {{\nfunc.call @empty({cell}) : (!arc.address) -> ()\n}}");
        emit!(self, "arc.release {object} : {REF}");
        if self.chance(3) {
            emit!(self, "func.call @mix(%one) : (i64) -> ()");
        }
        emit!(self, "cf.cond_br {again}, {head}(%one : i64), {exit}\n{exit}:");
    }
}
