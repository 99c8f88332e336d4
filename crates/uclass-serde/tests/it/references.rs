//! References inside a tree and out of it.

use uclass_core::prelude::*;
use uclass_serde::SerdeExt;

use crate::fixture::*;

#[test]
fn references_lead_to_the_copies_inside_and_to_the_same_objects_outside() {
    let mut objects = store();
    let (ship, port, cdo) =
        (objects.create::<Ship>(), objects.create::<Object>(), objects.cdo::<Sail>());
    let (crane, tender) =
        (add::<Object>(&mut objects, port, "Crane"), add::<Ship>(&mut objects, ship, "Tender"));
    let (oar, sail) = (objects[tender].sail, objects[ship].sail);
    objects[sail].ship = tender.downgrade();
    objects[tender].order = Order::Follow { leader: ship, gap: 1 };
    objects[ship].others = vec![oar.upcast(), crane, cdo.upcast(), Obj::null()];
    objects[ship].friends = [tender.upcast(), crane].into();
    objects[ship].ranks = [(oar.upcast(), 1), (ship.upcast(), 2)].into();
    objects[ship].debts = [((tender.upcast::<Object>().downgrade(), 1), -5)].into();
    objects[ship].kind = Class::of::<Sail>();
    for format in FORMATS {
        let copy = format.copy(&mut objects, ship);
        let tender = objects.find_subobject::<Ship>(copy, "Tender").unwrap();
        let (oar, ship) = (objects[tender].sail.upcast::<Object>(), &objects[copy]);
        assert_eq!(objects[ship.sail].ship, tender.downgrade());
        assert_eq!(objects[tender].order, Order::Follow { leader: copy, gap: 1 });
        assert_eq!(ship.others, [oar, crane, cdo.upcast(), Obj::null()]);
        assert_eq!(ship.friends, [tender.upcast(), crane].into());
        assert_eq!(ship.ranks, [(oar, 1), (copy.upcast(), 2)].into());
        assert_eq!(ship.debts, [((tender.upcast::<Object>().downgrade(), 1), -5)].into());
        assert_eq!(ship.kind, Class::of::<Sail>());
    }
}

#[test]
fn the_output_does_not_depend_on_the_bits_of_handles() {
    let written = |order: [&str; 4]| {
        let mut objects = store();
        let ship = objects.create::<Ship>();
        for name in order {
            let friend = objects.create_with(NewObject::<Object>::new().name(name)).unwrap();
            objects[ship].friends.insert(friend);
            objects[ship].ranks.insert(friend, 1);
            objects[ship].debts.insert((friend.downgrade(), 0), 1);
        }
        json(&objects, ship)
    };
    assert_eq!(written(["A", "B", "C", "D"]), written(["D", "B", "A", "C"]));
    assert!(written(["D", "C", "B", "A"]).contains(r#""friends":["/A","/B","/C","/D"]"#));
}

#[test]
fn stale_references_are_null_and_stale_keys_become_one() {
    let mut objects = store();
    let (ship, gone) = (objects.create::<Ship>(), [(); 2].map(|()| objects.create::<Object>()));
    objects[ship].others = gone.into();
    objects[ship].ranks = gone.into_iter().zip([9, 3]).collect();
    assert!(gone.iter().all(|object| object.destroy(&mut objects)));
    for format in FORMATS {
        let copy = format.copy(&mut objects, ship);
        assert_eq!(objects[copy].others, [Obj::null(); 2]);
        assert_eq!(objects[copy].ranks, [(Obj::null(), 3)].into());
    }
}

#[derive(UClass, Default)]
struct Lighthouse {
    beam: Obj,
}

impl Construct for Lighthouse {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.beam = init.create_default_subobject("Beam");
        init.set_transient(self.beam);
    }
}

#[test]
fn a_reference_to_a_transient_subobject_is_kept_if_a_load_remakes_it_and_else_refused() {
    let mut objects = store();
    let lighthouse = objects.create::<Lighthouse>();
    let copy = Format::Json.copy(&mut objects, lighthouse);
    assert_eq!(Some(objects[copy].beam), objects.find_subobject(copy, "Beam"));

    let ship = objects.create::<Ship>();
    let tender = add::<Ship>(&mut objects, ship, "Tender");
    let wake =
        objects.create_with(NewObject::new().subobject_of(ship).name("Wake").transient()).unwrap();
    objects[tender].others = vec![Obj::null(), wake];
    let expected = "at `./Tender: others[1]`: it refers to `Ship_0/Wake`, which is transient and so is left out; \
        mark the property `transient` too";
    let tree = objects.serializable(ship);
    assert!(postcard::to_stdvec(&tree).is_err());
    assert_eq!(tree.error().unwrap().to_string(), expected);
    assert_eq!(
        serde_json::to_string(&objects.serializable(ship)).unwrap_err().to_string(),
        expected
    );
}
