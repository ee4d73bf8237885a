//! Building modules with no text, and asking about their types.

use isogloss::sil::attributes::{CURRENT_RULES, Contents, Declaration, DeclarationKind, SCOPE};
use isogloss::sil::ops::{
    Apply, Declare, DestroyValue, Func, FunctionRef, IntegerLiteral, PartialApply, Return, Scope, Undef,
};
use isogloss::sil::types::{self, Convention, FunctionType, Generics, NamedType, OptionalType};
use isogloss::sil::{Triviality, Typing};
use isogloss::symbols::SymbolTables;
use isogloss::{Attribute, InsertPoint, Ir, SymbolRef, Type};
use isogloss_tests::{context, read};

fn of(name: &str, argument: Type) -> Type {
    Type::new(NamedType::new(name.into(), vec![argument]))
}

#[test]
fn calls_get_their_types_by_substitution() {
    let mut ir = Ir::new(&context());
    let mut builder = ir.builder_at_end();
    let (t, plain) = (types::parameter(0), Convention::Unowned);
    let pick = FunctionType::thin([plain.of(t), plain.of(Type::i1())], [plain.of(t)]).with_generics(Generics::new(1));
    Func::build(&mut builder, "pick", Type::new(pick.clone()));
    Scope::builder(1).function(SymbolRef::from("main")).build(&mut builder);
    let (main, entry) = Func::define(&mut builder, "main", FunctionType::thin([], [plain.of(Type::i64())]));
    builder.set_attribute(main, SCOPE, 1i64);
    builder.move_to(InsertPoint::End(entry));
    let function = FunctionRef::build(&mut builder, "pick", Type::new(pick));
    let (flag, seven) =
        (IntegerLiteral::of(&mut builder, Type::i1(), 1), IntegerLiteral::of(&mut builder, Type::i64(), 7));
    let closure = PartialApply::bind(&mut builder, function, &[Type::i64()], &[flag]);
    let result = Apply::call(&mut builder, closure, &[], &[seven]);
    DestroyValue::build(&mut builder, closure);
    let end = Return::build(&mut builder, result);
    assert_eq!(ir.value(closure).ty().to_string(), "!sil.function<callee_guaranteed (i64) -> (i64)>");
    isogloss::verify(ir.root()).unwrap();

    // An implicitly unwrapped optional is illegal only by the early rules.
    Undef::build(&mut ir.builder_before(end), Type::new(OptionalType::new(Type::i64(), true)));
    assert!(isogloss::verify(ir.root()).unwrap_err().to_string().contains("is implicitly unwrapped"));
    ir.set_attribute(ir.root().id(), CURRENT_RULES, Attribute::UNIT);
    isogloss::verify(ir.root()).unwrap();
}

#[test]
fn triviality_follows_from_what_is_stored() {
    use DeclarationKind::{Class, Enum, Struct};
    use Triviality::{Nontrivial, Trivial, Unknown};
    let mut ir = Ir::new(&context());
    let (t, node) = (types::parameter(0), types::named("Node"));
    let declarations = [
        Declaration::new(Struct, "Outer").with_parameters(1).with_field("inner", of("Cell", t)),
        Declaration::new(Struct, "Cell").with_parameters(1).with_field("value", types::optional(t)),
        Declaration::new(Struct, "Tag").with_parameters(1).with_field("bits", Type::i8()),
        Declaration::new(Struct, "Range").with_parameters(1).with_contents(Contents::LikeArguments),
        Declaration::new(Struct, "File").with_noncopyable(true),
        Declaration::new(Enum, "List").with_indirect_case("next", Type::i8()),
        Declaration::new(Struct, "Endless").with_field("again", types::named("Endless")),
        Declaration::new(Class, "Node"),
    ];
    declarations.into_iter().for_each(|it| _ = Declare::build(&mut ir.builder_at_end(), it));
    let typing = Typing::at(ir.root(), &SymbolTables::new());
    let cases = [
        (of("Outer", Type::i8()), Trivial),
        (of("Outer", node), Nontrivial),
        (of("Outer", types::named("Imported")), Unknown),
        (of("Tag", node), Trivial),
        (of("Range", node), Nontrivial),
        (types::tuple([types::named("Imported"), node]), Nontrivial),
        (types::named("File"), Nontrivial),
        (types::named("List"), Nontrivial),
        (types::named("Endless"), Unknown),
        (types::address(node), Trivial),
    ];
    for (ty, wanted) in cases {
        assert_eq!(typing.triviality(ty), wanted, "{ty}");
    }
    assert_eq!(typing.member_type(of("Outer", node), "inner"), Some(of("Cell", node)));
}

#[test]
fn substitution_stays_out_of_inner_signatures() {
    let substituted = |text: &str| {
        let ty = Type::parse(&context(), text).unwrap();
        types::substitute(ty, &[Type::parse(&context(), "!sil.metatype<i8>").unwrap()]).unwrap().to_string()
    };
    let generic = "!sil.function<thin <1> (in !sil.parameter<0>) -> ()>";
    assert_eq!(substituted(generic), generic);
    assert_eq!(
        substituted("!sil.function<thin pattern <1> for [!sil.parameter<0>] (in !sil.parameter<0>) -> ()>"),
        "!sil.function<thin pattern <1> for [!sil.metatype<i8>] (in !sil.parameter<0>) -> ()>"
    );
    assert_eq!(substituted("!sil.optional<!sil.parameter<0>>"), "!sil.optional<!sil.metatype<i8, thick>>");
}

#[test]
fn a_long_chain_of_declarations_is_summed_up() {
    let link =
        |at: usize| format!("sil.declare struct S{at} members [a: !sil.named<S{0}>, b: !sil.named<S{0}>]\n", at + 1);
    let ir = read(&((0..5000).map(link).collect::<String>() + "sil.declare class S5000"));
    assert_eq!(Typing::at(ir.root(), &SymbolTables::new()).triviality(types::named("S4000")), Triviality::Nontrivial);
}
