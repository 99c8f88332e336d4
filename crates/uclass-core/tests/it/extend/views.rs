//! Reading and writing values in place.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::net::Ipv4Addr;

use uclass_core::extend::*;
use uclass_core::prelude::*;
use uclass_core::{ObjectChange, TypeInfo, Value};

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
struct Point {
    x: f32,
    y: f32,
}

/// It has no default, and neither has its address.
#[derive(Property, Clone, Debug, PartialEq)]
enum Route {
    Local,
    Remote {
        #[uproperty(with = AsText<Ipv4Addr>)]
        address: Ipv4Addr,
        hops: u8,
    },
    Via(Box<Route>, [Point; 2]),
}

#[derive(Property, Clone, Debug, PartialEq)]
struct Everything {
    scalars: (bool, i128, f64, char, Name, Soft, Class, Obj),
    routes: [Option<Route>; 3],
    spare: [Route; 1],
    queue: VecDeque<u16>,
    boxed: Box<[String]>,
    map: HashMap<String, BTreeSet<i8>>,
}

/// Any value into another of its type, as a serialiser and its reader would between them.
fn copy(source: View<'_>, target: ViewMut<'_>) -> Result<(), Misfit> {
    let members = |from: Fields<'_>, to: &mut FieldsMut<'_>| {
        from.iter().enumerate().try_for_each(|(at, (_, member))| copy(member, to.field(at)))
    };
    match source.read() {
        Content::Scalar(scalar) => target.set(scalar),
        Content::Option(None) => target.set_none(),
        Content::Option(Some(content)) => target.set_some(|to| copy(content, to)),
        Content::List(items) => {
            target.set_items(|to| items.iter().try_for_each(|item| to.push(|to| copy(item, to))))
        }
        Content::Set(entries) | Content::Map(entries) => target.set_items(|to| {
            entries
                .sorted()
                .try_for_each(|(key, value)| to.insert(|k, v| copy(key, k).and(copy(value, v))))
        }),
        Content::Struct(fields) => target.set_fields(|to| members(fields, to)),
        Content::Variant(at, _, fields) => target.set_variant(at, |to| members(fields, to)),
        Content::Adapted(proxy) => copy(proxy.view(), target),
        other => panic!("{other:?} is new"),
    }
}

fn sample(seed: u8) -> Everything {
    let remote = Route::Remote { address: Ipv4Addr::new(127, 0, 0, seed), hops: seed };
    let via = Route::Via(Box::new(remote.clone()), [Point { x: seed.into(), y: -1.0 }; 2]);
    let mut routes = [None, Some(remote.clone()), Some(via)];
    routes.rotate_left(usize::from(seed) % 3);
    let mut queue: VecDeque<_> = (0..4 + u16::from(seed)).collect();
    queue.push_front(99);
    let (name, soft) = (Name::new("Gate").with_number(seed.into()), Soft::new("Yard/Gate"));
    Everything {
        scalars: (seed > 1, i128::MIN, 0.1, 'é', name, soft, Class::of::<Object>(), Obj::null()),
        routes,
        spare: [if seed == 1 { Route::Local } else { remote }],
        queue,
        boxed: vec!["text".into(); seed.into()].into(),
        map: (0..seed).map(|key| (key.to_string(), [1, -1].into())).collect(),
    }
}

#[test]
fn every_kind_of_value_can_be_made_or_written_over_from_its_parts() {
    let ty = TypeInfo::of::<Everything>();
    for (old, new) in [(1, 2), (2, 1), (3, 1), (2, 3)].map(|(old, new)| (sample(old), sample(new)))
    {
        let made = OwnedValue::build(ty, |target| copy(View::of(&new), target)).unwrap();
        assert_eq!(made.into_inner::<Everything>(), new);

        let mut written = View::of(&old).to_owned_value();
        assert!(!written.view().is_identical(View::of(&new)));
        copy(View::of(&new), written.view_mut()).unwrap();
        assert!(written.view().is_identical(View::of(&new)));
        assert_eq!(written.into_inner::<Everything>(), new);
    }
}

fn fault<T: Property>(write: impl FnOnce(ViewMut<'_>) -> Result<(), Misfit>) -> String {
    OwnedValue::build(TypeInfo::of::<T>(), write).unwrap_err().to_string()
}

#[test]
fn what_does_not_fit_is_refused_with_the_reason() {
    let zero = |item: ViewMut<'_>| item.set(Scalar::Int(0));
    assert_eq!(fault::<u8>(|byte| byte.set(Scalar::Int(256))), "256 is outside 0..=255");
    assert_eq!(fault::<bool>(zero), "expected `bool`, found an integer");
    assert_eq!(fault::<Point>(|point| point.set_none()), "expected `Point`, found an option");
    assert_eq!(
        fault::<[u8; 1]>(|array| array.set_items(|items| items.push(zero).and(items.push(zero)))),
        "the array is full"
    );
    assert_eq!(
        fault::<Route>(|route| route.set_variant(1, |fields| zero(fields.field(1)))),
        "`address`: it is missing, and `Ipv4Addr` has no default"
    );
    assert_eq!(
        fault::<Route>(|route| route.set_variant(3, |_| Ok(()))),
        "expected `Route`, found variant number 3"
    );
    let with_reference = Freeform::new(Value::List(vec![Value::Ref(Obj::null())]));
    assert_eq!(
        fault::<Freeform>(|freeform| freeform.set(Scalar::Freeform(&with_reference))),
        "a freeform value cannot hold a reference"
    );
}

#[test]
fn a_new_variant_does_not_start_from_the_fields_of_the_default_one() {
    #[derive(Property, Clone, Debug, PartialEq)]
    enum Gait {
        Walk { speed: u8 },
    }
    impl Default for Gait {
        fn default() -> Self {
            Gait::Walk { speed: 4 }
        }
    }

    let gaits = OwnedValue::build(TypeInfo::of::<Vec<Gait>>(), |list| {
        list.set_items(|items| items.push(|gait| gait.set_variant(0, |_| Ok::<_, Misfit>(()))))
    });
    assert_eq!(gaits.unwrap().into_inner::<Vec<Gait>>(), [Gait::Walk { speed: 0 }]);
}

#[test]
fn only_types_without_padding_or_invalid_bits_are_plain() {
    #[derive(Property, Clone, Default)]
    struct Guarded {
        open: u32,
        #[uproperty(skip)]
        _secret: u32,
    }

    let plain =
        [TypeInfo::of::<u16>(), TypeInfo::of::<Point>(), TypeInfo::of::<[(Point, i64); 2]>()];
    assert_eq!(plain.map(TypeInfo::plain_size), [Some(2), Some(8), Some(32)]);
    let others = [
        TypeInfo::of::<bool>(),
        TypeInfo::of::<char>(),
        TypeInfo::of::<Obj>(),
        TypeInfo::of::<(u8, u32)>(),
        TypeInfo::of::<Guarded>(),
        TypeInfo::of::<Option<u8>>(),
        TypeInfo::of::<Box<u64>>(),
        TypeInfo::of::<Vec<u8>>(),
    ];
    assert_eq!(others.map(TypeInfo::plain_size), [None; 8]);
    assert_eq!(fault::<bool>(|flag| flag.set_bytes(&[2])), "expected `bool`, found 1 bytes");
}

#[test]
fn plain_elements_move_as_bytes() {
    let points = vec![Point { x: 1.0, y: 2.0 }, Point { x: 3.0, y: 4.0 }];
    let Content::List(items) = View::of(&points).read() else { panic!("it is a list") };
    let bytes = items.as_bytes().unwrap();
    let fill = |ty, expected: [bool; 3]| {
        let push = |items: &mut ItemsMut<'_>| {
            assert_eq!([&bytes[1..], bytes, bytes].map(|bytes| items.push_bytes(bytes)), expected);
            Ok::<_, Misfit>(())
        };
        OwnedValue::build(ty, |list| list.set_items(push)).unwrap()
    };
    let list = fill(TypeInfo::of::<VecDeque<Point>>(), [false, true, true]);
    assert_eq!(list.into_inner::<VecDeque<Point>>(), points.repeat(2));
    let array = fill(TypeInfo::of::<[Point; 3]>(), [false, true, false]);
    assert_eq!(array.into_inner::<[Point; 3]>(), [points[0], points[1], Point::default()]);
    fill(TypeInfo::of::<Vec<char>>(), [false; 3]);
}

#[derive(UClass, Default)]
struct Marker {
    place: Point,
    on_reached: Event,
}

#[derive(UClass, Default)]
struct Beacon {
    #[base]
    marker: Marker,
    place: u8,
}

#[test]
fn members_list_each_leaf_with_a_path_that_reaches_it() {
    fn list(members: &[Member], all: &mut Vec<String>) {
        for member in members {
            all.push(format!("{} {:?}", member.path, member.leaves));
            list(member.members.as_deref().unwrap_or_default(), all);
        }
    }

    let mut objects = Objects::new();
    let beacon = objects.create::<Beacon>();
    objects[beacon].marker.place.y = 2.5;
    let class = objects.class_info_of(beacon).unwrap();
    let (members, mut all) = (Member::all(class), Vec::new());
    list(&members, &mut all);
    let place = ["Marker.place 0..2", "Marker.place.x 0..1", "Marker.place.y 1..2"];
    assert_eq!(
        all,
        [place, ["on_reached 2..3", "on_reached.authored 2..3", "place 3..4"]].concat()
    );
    assert_eq!(Member::position(class, "place"), Some(2));

    let y = &members[0].members.as_ref().unwrap()[1];
    assert_eq!(objects.view(beacon, &y.path).unwrap().downcast(), Some(&2.5_f32));
    assert!(objects.overridden_leaves(beacon).unwrap().iter().eq(y.leaves.clone()));
}

#[test]
fn a_write_pins_if_it_says_so_and_is_seen_by_undo_and_readers() {
    let mut objects = Objects::new();
    let marker = objects.create::<Marker>();
    let reader = ChangeReader::new(&mut objects);
    let write = |objects: &mut Objects| {
        objects.view_mut(marker, "place.x", Pinning::Pin)?.set(Scalar::Int(0)).unwrap();
        objects.view_mut(marker, "place.y", Pinning::Keep)?.set(Scalar::F64(0.5)).unwrap();
        Ok::<_, uclass_core::Error>(())
    };
    objects.transaction("Move", write).unwrap();
    assert!(objects.pinned_leaves(marker).unwrap().iter().eq([0]));
    assert!(objects.overridden_leaves(marker).unwrap().iter().eq([0, 1]));
    assert_eq!(reader.read(&mut objects), [ObjectChange::Changed(marker.upcast())]);

    objects.undo().unwrap();
    assert!(objects.overridden_leaves(marker).unwrap().is_empty());
    let cdo = objects.archetype(marker).unwrap();
    assert!(objects.view(cdo, "place").is_ok());
    assert!(objects.view_mut(cdo, "place", Pinning::Keep).is_err());
}

#[test]
fn handles_survive_as_bits_and_any_bits_are_safe() {
    let mut objects = Objects::new();
    let (marker, other) = (objects.create::<Marker>(), objects.create::<Object>());
    assert_eq!(Obj::from_bits(marker.to_bits()), marker);
    assert_eq!(Weak::from_bits(marker.to_bits()), marker.downgrade());
    assert_eq!((Obj::<Marker>::null().to_bits(), Obj::<Marker>::from_bits(0)), (0, Obj::null()));
    assert_eq!(Obj::<Marker>::from_bits(u64::MAX), Obj::null());
    for bits in [1, other.to_bits(), marker.to_bits() + 1, marker.to_bits() ^ 1 << 40] {
        assert!(objects.get_mut(Obj::<Marker>::from_bits(bits)).is_none());
    }
}

#[test]
fn a_member_that_there_is_not_can_be_an_error() {
    let build = |at| {
        OwnedValue::build(TypeInfo::of::<Point>(), |point| {
            point.set_fields(|fields| fields.try_field(at)?.set(Scalar::F32(2.0)))
        })
    };
    assert_eq!(build(1).unwrap().into_inner::<Point>(), Point { x: 0.0, y: 2.0 });
    assert_eq!(build(2).unwrap_err().to_string(), "`Point` has no member number 2");
}

#[test]
fn a_tentative_name_is_kept_once_it_is_read_and_never_gets_another_text() {
    let read = |names: &TentativeNames, text: &str| {
        let build =
            || OwnedValue::build(TypeInfo::of::<Name>(), |name| name.set(Scalar::Text(text)));
        names.during(build).unwrap().into_inner::<Name>()
    };
    let (refused, accepted) = (TentativeNames::default(), TentativeNames::default());
    let [seen, shared] = ["TentativeSeen", "TentativeShared"].map(|text| read(&refused, text));
    assert_eq!(
        (seen.to_string(), read(&accepted, "TentativeShared")),
        ("TentativeSeen".into(), shared)
    );
    refused.take_back();
    drop(accepted);
    assert!(seen == "TentativeSeen" && shared == "TentativeShared");

    let forgotten = Vec::from_iter((0..100).map(|round| {
        let name = read(&refused, &format!("Tentative{round}th"));
        refused.take_back();
        name
    }));
    let successor = Name::new("TentativeSuccessor");
    for (round, name) in forgotten.into_iter().enumerate() {
        assert!(!Name::is_known(&format!("Tentative{round}th")) && name != successor);
        assert_eq!(uclass_core::ObjectName::from(name).to_string(), "(forgotten)");
    }
}

#[test]
fn a_failed_write_leaves_an_empty_option_empty_and_the_earlier_entries_in_a_map() {
    let mut option = View::of(&None::<u8>).to_owned_value();
    assert!(option.view_mut().set_some(|content| content.set(Scalar::Int(256))).is_err());
    assert_eq!(option.into_inner::<Option<u8>>(), None);

    let (mut map, mut next) = (View::of(&HashMap::<u8, bool>::new()).to_owned_value(), 253);
    let write = |key: ViewMut<'_>, value: ViewMut<'_>| {
        next += 1;
        key.set(Scalar::Int(next)).and_then(|()| value.set(Scalar::Bool(true)))
    };
    assert!(map.view_mut().set_items(|entries| entries.insert_many(4, write)).is_err());
    assert_eq!(next, 256);
    assert_eq!(map.into_inner::<HashMap<u8, bool>>(), HashMap::from([(254, true), (255, true)]));
}
