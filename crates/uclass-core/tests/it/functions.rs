//! Reflected functions and interfaces.

use uclass_core::prelude::*;
use uclass_core::{Error, Value};

#[derive(UClass, Default)]
struct Turret {
    ammo: u32,
    target: Obj<Keg>,
}

#[uvirtual(Turret)]
trait TurretHooks {
    /// Shoots some rounds.
    #[ufunction]
    fn shoot(this: &mut This<Self>, rounds: u32) -> u32 {
        this.ammo -= rounds;
        rounds
    }

    #[ufunction]
    fn taunt(this: &This<Self>) -> String;

    fn unreflected(this: &mut This<Self>) {}
}

#[umethods]
impl Turret {
    #[ufunction]
    fn aim(this: &mut This<Self>, target: Obj<Keg>, offsets: Vec<(f32, bool)>) -> usize {
        this.target = target;
        offsets.len()
    }

    #[ufunction]
    fn describe(this: &This<Self>) -> String {
        "turret".into()
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(TurretHooks), implements(Breakable))]
struct TwinTurret {
    #[base]
    turret: Turret,
}

#[uoverride]
impl TurretHooks for TwinTurret {
    fn shoot(this: &mut This<Self>, rounds: u32) -> u32 {
        Self::super_shoot(this, rounds * 2)
    }
}

#[umethods]
impl TwinTurret {
    #[ufunction]
    fn describe(this: &This<Self>) -> String {
        "twin".into()
    }
}

#[uinterface]
trait Breakable {
    #[ufunction]
    fn strike(this: &mut This<Self>, force: u32) -> u32;

    fn material(this: &This<Self>) -> &'static str {
        "wood"
    }
}

#[uoverride]
impl Breakable for TwinTurret {
    fn strike(this: &mut This<Self>, force: u32) -> u32 {
        this.ammo += force;
        this.ammo
    }

    fn material(this: &This<Self>) -> &'static str {
        "steel"
    }
}

#[derive(UClass, Default)]
#[uclass(implements(Breakable))]
struct Keg {
    dents: u32,
}

#[uoverride]
impl Breakable for Keg {
    fn strike(this: &mut This<Self>, force: u32) -> u32 {
        this.dents += force;
        this.dents
    }
}

#[derive(UClass, Default)]
struct OldKeg {
    #[base]
    keg: Keg,
}

#[derive(UClass, Default)]
#[uclass(implements(Breakable))]
struct PaddedKeg {
    #[base]
    keg: OldKeg,
}

#[uoverride]
impl Breakable for PaddedKeg {
    fn strike(this: &mut This<Self>, force: u32) -> u32 {
        Self::super_strike(this, force / 2)
    }
}

type AnyBreakable = Interface<dyn Breakable>;

#[test]
fn functions_are_listed_with_signatures_the_most_derived_first() {
    let mut objects = Objects::new();
    let class = objects.register::<TwinTurret>().unwrap().upcast();
    let info = objects.class_info(class).unwrap();
    let listed: Vec<_> = info.functions().map(ToString::to_string).collect();
    let expected = [
        "describe() -> String",
        "strike(force: u32) -> u32",
        "aim(target: Obj<Keg>, offsets: Vec<(f32, bool)>) -> usize",
        "shoot(rounds: u32) -> u32",
        "taunt() -> String",
    ];
    assert_eq!(listed, expected);
    assert_eq!(info.function("shoot").unwrap().doc(), "Shoots some rounds.");
    assert!(info.function("unreflected").is_none());
}

#[test]
fn a_call_by_name_reaches_the_subclass_override() {
    let mut objects = Objects::new();
    let turrets = [objects.create::<Turret>(), objects.create::<TwinTurret>().upcast()];
    let outcomes = turrets.map(|turret| {
        objects[turret].ammo = 10;
        let shot = objects.call_function(turret, "shoot", &[Value::Int(2)]).unwrap();
        (shot, objects[turret].ammo, objects.call_function(turret, "describe", &[]).unwrap())
    });
    assert_eq!(outcomes[0], (Value::Int(2), 8, Value::Text("turret".into())));
    assert_eq!(outcomes[1], (Value::Int(4), 6, Value::Text("twin".into())));
}

#[test]
fn a_call_that_does_not_fit_names_the_cause_and_does_not_run() {
    let mut objects = Objects::new();
    let (turret, keg) = (objects.create::<Turret>(), objects.create::<Keg>());
    let mut refusal = |name, arguments: &[Value]| {
        objects.call_function(turret, name, arguments).unwrap_err().to_string()
    };
    assert_eq!(
        refusal("shot", &[]),
        "`Turret` has no `#[ufunction]` called `shot`; did you mean `shoot`?"
    );
    assert_eq!(
        refusal("shoot", &[]),
        "wrong arguments for `shoot(rounds: u32) -> u32`: it takes 1, and is given 0"
    );
    assert!(
        refusal("shoot", &[Value::Int(-1)]).ends_with("`rounds`: -1 is outside 0..=4294967295")
    );
    let no_offsets = Value::List(Vec::new());
    let itself = Value::Ref(turret.upcast());
    assert!(
        refusal("aim", &[itself, no_offsets])
            .ends_with("`target`: expected class `Keg`, found `Turret`")
    );
    let bad_offsets = Value::List(vec![Value::Bool(true)]);
    let message = refusal("aim", &[Value::Ref(keg.upcast()), bad_offsets]);
    assert!(message.ends_with("`offsets[0]`: expected `(f32, bool)`, found a bool"), "{message}");
    assert_eq!(
        refusal("taunt", &[]),
        "class `Turret` does not implement the abstract hook `taunt`"
    );
    assert!(objects[turret].target.is_null());

    let cdo = objects.cdo::<Turret>();
    let on_template = objects.call_function(cdo, "shoot", &[Value::Int(0)]);
    assert!(matches!(on_template, Err(Error::Call(CallError::Template { .. }))));
    turret.destroy(&mut objects);
    assert!(matches!(
        objects.call_function(turret, "describe", &[]),
        Err(Error::StaleHandle { .. })
    ));
}

#[test]
fn unrelated_classes_and_their_subclasses_cast_to_an_interface() {
    let mut objects = Objects::new();
    let all: [Obj; 5] = [
        objects.create::<Turret>().upcast(),
        objects.create::<TwinTurret>().upcast(),
        objects.create::<Keg>().upcast(),
        objects.create::<OldKeg>().upcast(),
        objects.create::<PaddedKeg>().upcast(),
    ];
    let outcomes = all.map(|object| {
        let breakable = AnyBreakable::cast(&objects, object)?;
        assert_eq!(breakable.handle(), object);
        Some((breakable.strike(&mut objects, 8).unwrap(), breakable.material(&objects).unwrap()))
    });
    assert_eq!(
        outcomes,
        [None, Some((8, "steel")), Some((8, "wood")), Some((8, "wood")), Some((4, "wood"))]
    );
    assert_eq!(objects.call_function(all[4], "strike", &[Value::Int(2)]), Ok(Value::Int(5)));

    let implements = |class| objects.class_info(class).unwrap().implements::<dyn Breakable>();
    assert!(implements(Class::of::<OldKeg>()) && !implements(Class::of::<Turret>()));
}

#[test]
fn an_interface_handle_goes_stale_with_its_object() {
    let mut objects = Objects::new();
    let keg = objects.create::<Keg>();
    let breakable = AnyBreakable::cast(&objects, keg).unwrap();
    keg.destroy(&mut objects);
    assert!(matches!(breakable.strike(&mut objects, 1), Err(CallError::StaleHandle { .. })));
    assert!(matches!(AnyBreakable::null().material(&objects), Err(CallError::NullHandle { .. })));
    assert_eq!(AnyBreakable::cast(&objects, keg), None);
}

#[derive(UClass, Default)]
struct Cellar {
    fragile: Vec<AnyBreakable>,
}

#[test]
fn an_interface_property_is_traced_and_redirected() {
    let mut objects = Objects::new();
    let cellar = objects.create::<Cellar>().root(&mut objects);
    let keg = objects.create_with(NewObject::<Keg>::new().outer(cellar.handle())).unwrap();
    objects[cellar.handle()].fragile = vec![AnyBreakable::cast(&objects, keg).unwrap()];
    objects.collect_garbage();
    assert!(keg.is_valid(&objects));

    let copy = objects.duplicate(cellar.handle()).unwrap();
    assert_eq!(objects.outer(objects[copy].fragile[0].handle()), Some(copy.upcast()));
}
