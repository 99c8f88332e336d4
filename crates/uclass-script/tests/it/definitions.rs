//! The definitions for editors.

use mlua::chunk::Compiler;
use uclass_core::prelude::*;
use uclass_script::ScriptExt;

use crate::fixture::*;

#[test]
fn luaus_parser_accepts_the_definitions_of_all_classes() {
    let (mut game, _) = Game::with_turret(
        "Turret.functions = { vent = { 'end: f32', 'who: Obj', returns = 'Vec<Name>' } }
        function Turret:vent() self:cool() end
        function Turret:cool() end",
    );
    for name in ["mod.Turret", "mod.number", "mod.Event", "mod.9 lives", "mod.Über"] {
        let awkward = ClassDefinition::<Object>::new(name, Class::of::<Object>())
            .doc("Two\nlines ]] --[[")
            .property(PropertyDefinition::new("end", Some(Some((1_u8, 2.0_f32)))))
            .property(PropertyDefinition::new("two \"words\"", Event::<()>::default()));
        game.objects.define_class(awkward, |_| Ok(())).unwrap();
    }
    let definitions = game.objects.luau_definitions();

    // The embedded parser knows `declare` only in an editor. A `local` takes the same type.
    let as_script = definitions.replace("\ndeclare ", "\nlocal ");
    Compiler::new().compile(&as_script).unwrap_or_else(|error| panic!("{error}\n{definitions}"));
    assert!(Compiler::new().compile(as_script.replace("->", "=>")).is_err());

    let classes =
        definitions.lines().filter(|line| line.starts_with("export type") && line.ends_with("= {"));
    assert_eq!(classes.count(), game.objects.classes().count() + 2);
    let turret =
        definitions.split("export type Turret = {").nth(1).unwrap().split("\n}").next().unwrap();
    for member in [
        "heat: number",
        "rival: Sentry?",
        "rack: { Shell }",
        "aim: vector",
        "alarmed: Event<(number, string)>",
        "--- Fires that many rounds.\n\tfire: (self: any, rounds: number) -> number",
        "vent: (self: any, _end: number, who: any) -> { string }",
        "super_tick: (self: any, delta: number) -> ()",
        "cool: (self: any, ...any) -> ...any",
        "location: (self: any) -> vector",
    ] {
        assert!(turret.contains(&format!("\t{member},\n")), "`{member}` is not in {turret}");
    }
    assert!(
        definitions
            .contains(r#"export type Stance = "Idle" | { variant: "Watching", range: number }"#)
    );
}
