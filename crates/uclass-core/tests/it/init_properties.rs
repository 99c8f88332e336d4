//! Which values a new object takes from its template, and which from `Default`.

use std::cell::Cell;
use std::net::Ipv4Addr;
use std::sync::{Mutex, mpsc};

use uclass_core::Value;
use uclass_core::prelude::*;

use crate::fixture::*;

/// A number that no earlier call on this thread gave.
fn ticket() -> u32 {
    thread_local!(static LAST: Cell<u32> = const { Cell::new(0) });
    LAST.set(LAST.get() + 1);
    LAST.get()
}

/// Plain data whose `Clone` would show if it ran.
#[derive(Property, Copy, Default, Debug, PartialEq)]
struct Clones(u32);

#[expect(clippy::non_canonical_clone_impl)]
impl Clone for Clones {
    fn clone(&self) -> Self {
        Clones(self.0 + 1)
    }
}

#[derive(UClass, Default)]
#[uclass(package = "init")]
struct Plain {
    flag: u8,
    nan: f32,
    zero: f64,
    clones: Clones,
    label: String,
}

#[derive(UClass)]
#[uclass(package = "init")]
#[repr(C)]
struct Serial {
    #[base]
    plain: Plain,
    before: u32,
    #[uproperty(skip)]
    serial: u32,
    after: u32,
}

impl Default for Serial {
    fn default() -> Self {
        Serial { plain: Plain::default(), before: 0, serial: ticket(), after: 0 }
    }
}

#[derive(UClass, Default)]
#[uclass(package = "init")]
struct SerialHeir {
    #[base]
    base: Serial,
}

#[derive(UClass)]
#[uclass(package = "init", post_construct)]
struct Dice {
    roll: u32,
    #[uproperty(config)]
    configured: u32,
    constructed: u32,
    negated: f32,
    nan: f32,
    cup: Obj,
}

impl Default for Dice {
    fn default() -> Self {
        let (roll, cup) = (ticket(), Obj::null());
        Dice { roll, configured: roll, constructed: 0, negated: 0.0, nan: f32::NAN, cup }
    }
}

impl Construct for Dice {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        (self.constructed, self.negated) = (6, -0.0);
        self.cup = init.create_default_subobject("Cup");
    }
}

#[derive(UClass, Default)]
#[uclass(package = "init")]
struct Cache {
    #[uproperty(transient)]
    hits: u32,
    #[uproperty(transient)]
    seen: Vec<Obj>,
    #[uproperty(transient)]
    last: Obj,
    kept: u32,
}

impl Construct for Cache {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        (self.hits, self.last) = (1, init.create_default_subobject("Entry"));
    }
}

#[test]
fn plain_data_is_copied_bit_for_bit_and_the_rest_is_cloned() {
    fn check<T: IsA<T> + IsA<Plain>>() {
        let mut objects = store();
        let source = objects.create::<T>();
        let nan = f32::from_bits(0xffc0_1234);
        objects[source.upcast::<Plain>()] =
            Plain { flag: 7, nan, zero: -0.0, clones: Clones(0), label: "text".into() };
        let template = template_of(&mut objects, source);
        let copy = instance_of(&mut objects, template).upcast::<Plain>();
        let copy = &objects[copy];
        assert_eq!((copy.nan.to_bits(), copy.zero.to_bits()), (0xffc0_1234, 1 << 63));
        assert_eq!((copy.flag, copy.clones, &*copy.label), (7, Clones(0), "text"));
    }
    check::<Plain>();
    check::<Serial>();
}

#[test]
fn a_skipped_field_gets_default_afresh_for_each_instance() {
    fn check<T: IsA<T> + IsA<Serial>>() {
        let mut objects = store();
        let source = objects.create::<T>();
        let fields = &mut objects[source.upcast::<Serial>()];
        (fields.before, fields.serial, fields.after) = (1, 0, 2);
        let template = template_of(&mut objects, source);
        let last = ticket();
        let copies = [
            instance_of(&mut objects, template),
            instance_of(&mut objects, template),
            objects.duplicate(source).unwrap(),
        ];
        let copies = copies.map(|copy| &objects[copy.upcast::<Serial>()]);
        let expected = [1, 2, 3].map(|later| (1, last + later, 2));
        assert_eq!(copies.map(|it| (it.before, it.serial, it.after)), expected);
    }
    check::<Serial>();
    check::<SerialHeir>();
}

#[test]
fn default_does_not_run_for_the_instances_of_an_ordinary_class() {
    #[derive(UClass)]
    #[uclass(package = "init")]
    struct Stamped(u32);

    impl Default for Stamped {
        fn default() -> Self {
            Stamped(ticket())
        }
    }

    let mut objects = store();
    let cdo = objects.cdo::<Stamped>();
    let object = objects.create::<Stamped>();
    assert_eq!([objects[object].0, ticket() - 1], [objects[cdo].0; 2]);
}

#[test]
fn post_construct_link_holds_config_and_what_construct_changed_by_bits() {
    let mut objects = store();
    let link = objects.post_construct_link(Class::of::<Dice>()).unwrap();
    let names: Vec<_> = link.iter().map(|property| property.name()).collect();
    assert_eq!(names, ["configured", "constructed", "negated", "cup"]);
}

#[test]
fn a_post_construct_class_copies_only_that_link_from_its_default_object() {
    let mut objects = store();
    let cdo = objects.cdo::<Dice>();
    for new in [NewObject::<Dice>::new(), NewObject::new().transients_from_cdo()] {
        let last = ticket();
        let handle = objects.create_with(new).unwrap();
        let dice = &objects[handle];
        assert_eq!((dice.roll, dice.configured), (last + 1, objects[cdo].configured));
        assert_eq!((dice.constructed, dice.negated.to_bits()), (6, 1 << 31));
        assert_eq!(objects.outer(dice.cup), Some(handle.upcast()));
    }
}

#[test]
fn a_post_construct_class_copies_everything_from_any_other_template() {
    let mut objects = store();
    let template = objects.create_template(NewObject::<Dice>::new()).unwrap();
    let dice = instance_of(&mut objects, template);
    let twin = objects.duplicate(dice).unwrap();
    assert_eq!([objects[dice].roll, objects[twin].roll], [objects[template].roll; 2]);
}

#[test]
fn a_transient_property_comes_from_the_template_or_on_request_from_the_default_object() {
    let mut objects = store();
    let source = objects.create::<Cache>();
    (objects[source].hits, objects[source].kept) = (9, 9);
    let template = template_of(&mut objects, source);
    let new = NewObject::<Cache>::new().template(template);
    let copies = [new.clone(), new.transients_from_cdo()];
    let copies = copies.map(|new| objects.create_with(new).unwrap());
    assert_eq!(copies.map(|it| (objects[it].hits, objects[it].kept)), [(9, 9), (1, 9)]);
    assert_eq!(copies.map(|it| objects[it].last), [Obj::null(); 2]);
}

#[test]
fn transient_references_into_the_copied_tree_become_null() {
    let mut objects = store();
    let (source, outside) = (objects.create::<Cache>(), objects.create::<Object>());
    assert!(objects[source].last.is_null());
    let entry = objects.find("Cache_0/Entry").unwrap();
    let loose = add_loose(&mut objects, source, "Loose");
    objects[source].seen = vec![entry, outside, source.upcast(), loose];
    let copy = instance_of(&mut objects, source);
    assert_eq!(objects[copy].seen, [Obj::null(), outside, Obj::null(), Obj::null()]);
    assert_eq!(names_in(&objects, copy), ["Entry"]);
}

#[test]
fn foreign_ids_copy_and_compare_while_an_uncloneable_handle_is_fresh() {
    #[derive(UClass)]
    #[uclass(package = "init")]
    struct Peer {
        #[uproperty(with = AsText<Ipv4Addr>)]
        id: Ipv4Addr,
        #[uproperty(with = AsText<Ipv4Addr>)]
        known: Vec<Ipv4Addr>,
        #[uproperty(skip)]
        line: (mpsc::Sender<u8>, Mutex<mpsc::Receiver<u8>>),
    }

    impl Default for Peer {
        fn default() -> Self {
            let (sender, receiver) = mpsc::channel();
            Peer { id: Ipv4Addr::UNSPECIFIED, known: Vec::new(), line: (sender, receiver.into()) }
        }
    }

    impl Construct for Peer {
        fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
            self.id = Ipv4Addr::UNSPECIFIED;
            self.known = vec![Ipv4Addr::new(192, 0, 2, 1)];
        }
    }

    let mut objects = store();
    let changed = objects.post_construct_link(Class::of::<Peer>()).unwrap();
    assert!(changed.iter().map(|property| property.name()).eq(["known"]));

    let peer = objects.create::<Peer>();
    objects.set_value(peer, "id", &Value::Text("192.0.2.7".into())).unwrap();
    assert_eq!(
        refusal(objects.set_value(peer, "known[0]", &Value::Text("nobody".into()))),
        "cannot set `known[0]`: \"nobody\" does not parse: invalid IPv4 address syntax"
    );
    objects[peer].line.0.send(1).unwrap();
    let twin = objects.duplicate(peer).unwrap();
    assert_eq!(objects[twin].id, Ipv4Addr::new(192, 0, 2, 7));
    assert_eq!(objects.get_value(twin, "known").unwrap().to_string(), "[\"192.0.2.1\"]");
    let waiting = [peer, twin].map(|it| objects[it].line.1.lock().unwrap().try_recv().ok());
    assert_eq!(waiting, [Some(1), None]);
}
