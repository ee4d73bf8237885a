//! Generated PTX programs that always end: a kernel `k` that calls `f`, which calls `g`.

use crate::graph::{Dice, Graph};

pub(crate) fn random(dice: &mut Dice) -> String {
    let head =
        |name: &str| format!(".func (.reg .b32 x, .reg .b32 y) {name}(.reg .b32 a, .reg .b32 b, .reg .b64 lent)");
    let functions = [(head("g"), None), (head("f"), Some("g")), (".entry k()".to_owned(), Some("f"))];
    let bodies =
        functions.map(|(head, callee)| format!("{head}\n{{\n{}}}\n", body(dice, callee, head.contains("lent"))));
    format!(".version 8.0\n.target sm_80\n.address_size 64\n.global .b32 out;\n{}", bodies.concat())
}

fn body(dice: &mut Dice, callee: Option<&str>, is_called: bool) -> String {
    let mut text = ".local .align 4 .b8 __local_depot[48];
        .reg .b32 c, t, fuel;\n.reg .b64 frame, first, second, slot, chosen, place;\n.reg .pred p, q, dry;
        mov.u64 frame, __local_depot;\ncvta.local.u64 frame, frame;\nadd.u64 first, frame, 0;\nadd.u64 second, frame, 16;
        add.u64 slot, frame, 32;\nst.b64 [slot], first;\nmov.b64 chosen, second;
        mov.u32 c, %ctaid.x;\nmov.u32 fuel, 0;\n"
        .to_owned();
    if !is_called {
        text += ".reg .b32 a, b;\nmov.u32 a, 5;\nmov.u32 b, %tid.x;\n";
    }
    text += &format!("setp.lt.u32 p, a, 6;\nsetp.lt.u32 q, {}, 3;\n", dice.pick(&["b", "c"]));
    let graph = Graph::random(dice, 6);
    for (node, successors) in graph.0.iter().enumerate() {
        text += &format!("B{node}:\n");
        (0..dice.roll(5)).for_each(|_| text += &statement(dice, callee, is_called));
        if successors.iter().any(|&next| next <= node) {
            text += "add.u32 fuel, fuel, 1;\nsetp.lt.u32 dry, 4, fuel;\n@dry bra End;\n";
        }
        text += &match successors[..] {
            [] => "bra End;\n".to_owned(),
            [only] => format!("bra B{only};\n"),
            [taken, otherwise] => format!("{}bra B{taken};\nbra B{otherwise};\n", dice.pick(&["@p ", "@!q "])),
            _ => format!(
                "rem.u32 t, {}, 3;\nList{node}: .branchtargets B{}, B{}, B{};\nbrx.idx t, List{node};\n",
                dice.pick(&["a", "b", "c"]),
                successors[0],
                successors[1],
                successors[2]
            ),
        };
    }
    text + if is_called {
        "End:\nmov.b32 x, b;\nmov.b32 y, a;\nret;\n"
    } else {
        "End:\nst.global.b32 [out], a;\nret;\n"
    }
}

fn statement(dice: &mut Dice, callee: Option<&str>, is_called: bool) -> String {
    let mut registers = ["a", "b", "c"];
    registers.rotate_left(dice.roll(3));
    let [x, y, z] = registers;
    let (guard, predicate) = (dice.pick(&["", "", "", "@p ", "@!q "]), dice.pick(&["p", "q"]));
    let pointer = dice.pick(&["first", "second", "chosen", if is_called { "lent" } else { "first" }]);
    let (offset, number) = (4 * dice.roll(2), dice.roll(9));
    let index = format!("and.b32 t, {y}, 4;\ncvt.u64.u32 place, t;\nadd.u64 place, {pointer}, place;");
    let line = match (dice.roll(20), callee) {
        (0, _) => format!("{guard}mov.b32 {x}, {y};"),
        (1, _) => format!("mov.b32 t, {x};\nmov.b32 {x}, {y};\nmov.b32 {y}, t;"),
        (2, _) => "mov.pred dry, p;\nmov.pred p, q;\nmov.pred q, dry;".to_owned(),
        (3, _) => format!("{guard}mad.lo.u32 {x}, {y}, 5, {};", dice.pick(&["3", z])),
        (4, _) => format!("{guard}mov.u32 {x}, {};", dice.pick(&["%tid.x", "%ctaid.x", "4", "9"])),
        (5..8, _) => format!("rem.u32 t, {x}, 9;\n{guard}setp.lt.u32 {predicate}, t, {number};"),
        (8, _) => format!("{guard}st.b32 [{pointer}+{offset}], {x};"),
        (9, _) => format!("{guard}ld.b32 {x}, [{pointer}+{offset}];"),
        (10, _) => {
            format!("{index}\n{}", dice.pick(&[format!("st.b32 [place], {x};"), format!("ld.b32 {x}, [place];")]))
        }
        (11 | 12, Some(callee)) => format!("{guard}call ({x}, {y}), {callee}, ({y}, {z}, {pointer});"),
        (13 | 14, _) => format!("{guard}bar.sync 0;"),
        (15, _) if number == 0 => format!("@{predicate} exit;"),
        (16, _) => format!("{guard}st.b64 [slot], {pointer};"),
        (17, _) => dice.pick(&[
            format!("{guard}ld.b64 chosen, [slot];"),
            format!("selp.b64 chosen, {pointer}, first, {predicate};"),
        ]),
        _ => format!("st.global.b32 [out], {x};"),
    };
    line + "\n"
}
