//! Handles and paths from a twin store, which with a fixed salt can name any slot as any class.

use uclass_core::prelude::*;
use uclass_core::{GcBudget, StoreOptions, Value};

use super::beasts::{Cub, Den, Fickle, Shifty};
use super::fuse::alive;

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct Giant {
    cells: [[u64; 32]; 4],
    next: Obj<Giant>,
}

#[umethods]
impl Giant {
    #[ufunction]
    fn stomp(this: &mut This<Self>) {
        this.cells = [[u64::MAX; 32]; 4];
    }

    fn weight(this: &This<Self>) -> u64 {
        this.cells[3][31]
    }
}

fn twin() -> Box<Objects> {
    Objects::with_options(StoreOptions::default().discovery(false).salt(7))
}

/// The first two generations of many slots, each typed as a `Giant`.
fn forged_giants() -> Vec<Obj<Giant>> {
    let mut mint = twin();
    let mut forged = vec![mint.cdo::<Giant>()];
    for _ in 0..2 {
        forged.extend(mint.create_batch(NewObject::<Giant>::new(), 150).unwrap());
        mint.collect_garbage();
    }
    forged
}

/// A store without a `Giant`, whose slots are live, destroyed, parked, freed and never used.
fn victim() -> (Box<Objects>, Vec<Root<Den>>) {
    let mut objects = twin();
    let dens = objects.create_batch(NewObject::<Den>::new(), 12).unwrap();
    let roots = dens[..6].iter().map(|den| den.root(&mut objects)).collect();
    objects.collect_garbage();
    objects.transaction("Park", |objects| objects.try_destroy(dens[0])).unwrap();
    dens[1].destroy(&mut objects);
    (objects, roots)
}

#[test]
fn a_forged_handle_reaches_no_object_of_another_class() {
    let (mut objects, _roots) = victim();
    let path = twin().resolve_path(Class::of::<Giant>(), "cells[3][31]").unwrap();
    let mut collisions = 0;
    for giant in forged_giants() {
        let object = giant.upcast::<Object>();
        collisions += usize::from(object.is_valid(&objects));
        assert!(objects.get(giant).is_none() && objects.get_mut(giant).is_none());
        assert!(giant.stomp(&mut objects).is_err() && giant.weight(&objects).is_err());
        assert!(objects.call_function(giant, "stomp", &[]).is_err());
        assert!(objects.get_property::<u64>(object, &path).is_err());
        assert!(objects.set_property(object, &path, 1_u64).is_err());
        assert!(objects.set_value(object, &path, &Value::Int(1)).is_err());
        assert!(objects.duplicate(giant).is_err());
        assert!(objects.create_with(NewObject::<Giant>::new().template(giant)).is_err());
        assert!(objects.create_batch(NewObject::<Giant>::new().template(giant), 2).is_err());
        assert!(giant.edit_template(&mut objects, |_| unreachable!()).is_err());
        assert!(!giant.destroy(&mut objects));
    }
    assert!(collisions > 10, "only {collisions} handles name an object");
}

#[test]
fn forged_handles_in_properties_and_roots_are_traced_copied_and_undone() {
    let (mut objects, dens) = victim();
    let forged: Vec<Obj> = forged_giants().into_iter().map(Obj::upcast).collect();
    let _roots: Vec<_> = forged.iter().step_by(7).map(|it| it.root(&mut objects)).collect();
    let den = dens[2].handle();
    objects[den].shifty[0] = Shifty::Heap(forged.clone(), Default::default());
    objects[den].hashed = forged.iter().map(|&it| Fickle(0, it)).collect();

    let template = objects.create_template(NewObject::<Den>::new().template(den)).unwrap();
    let _template = template.root(&mut objects);
    objects.collect_step(GcBudget::work(50));
    let mut copies = objects.create_batch(NewObject::<Den>::new().template(template), 3).unwrap();
    copies.push(objects.duplicate(den).unwrap());
    let kept: Vec<_> = copies.iter().map(|it| it.root(&mut objects)).collect();
    let clear = |objects: &mut Objects| {
        template.edit_template(objects, |edit| edit.set_property(template, "depth", 1_u32))
    };
    objects.transaction("Edit", clear).unwrap();
    objects.undo().unwrap();
    objects.collect_garbage();

    for copy in kept.iter().map(Root::handle) {
        let Shifty::Heap(held, _) = &objects[copy].shifty[0] else { panic!("the variant changed") };
        assert_eq!((held.len(), objects[copy].depth), (forged.len(), 0));
        assert_eq!(objects[objects[copy].cub].den, copy.upcast());
    }
    drop(objects);
    assert!(alive().is_empty());
}

#[test]
fn a_path_resolved_before_a_redefinition_is_not_trusted_after_it() {
    let mut objects = twin();
    let with = |property| {
        ClassDefinition::<Cub>::new("perverse.Moulting", Class::of::<Cub>()).property(property)
    };
    let class = objects.define_class(with(PropertyDefinition::new("coat", [7_u64; 9])), |_| Ok(()));
    let class = class.unwrap();
    let cub = objects.create_with(NewObject::new().class(class)).unwrap();
    let path = objects.resolve_path(class.upcast(), "coat[8]").unwrap();
    assert_eq!(objects.get_property::<u64>(cub, &path).unwrap(), 7);

    let text = PropertyDefinition::new("coat", String::from("fur"));
    objects.redefine_class(with(text), |_| Ok(())).unwrap();
    assert!(objects.get_property::<u64>(cub, &path).is_err());
    assert!(objects.set_property(cub, &path, 1_u64).is_err());
    assert_eq!(objects.get_property::<String>(cub, "coat").unwrap(), "fur");
}
