//! What a copy of a tree takes, and where its references lead.

use std::collections::{BTreeMap, HashMap, HashSet};

use uclass_core::Role;
use uclass_core::prelude::*;

use crate::fixture::*;

#[derive(UClass, Default)]
#[uclass(package = "instancing")]
struct Link {
    next: Obj<Link>,
    weak: Weak<Link>,
    #[uproperty(shared)]
    shared: Obj<Link>,
    soft: Soft<Link>,
}

/// Checks an instance of a template made of `source`, and a direct copy of `source`.
fn for_both_copies<T: IsA<T>>(
    objects: &mut Objects,
    source: Obj<T>,
    check: impl Fn(&Objects, Obj<T>),
) {
    for from in [template_of(objects, source), source] {
        let copy = instance_of(objects, from);
        check(objects, copy);
    }
}

#[test]
fn each_inner_object_is_copied_once_under_the_copy_of_its_outer() {
    let mut objects = store();
    let source = objects.create::<Link>();
    let upper = add::<Link>(&mut objects, source, "Upper");
    add::<Object>(&mut objects, source, "Plain");
    add::<Link>(&mut objects, upper, "Lower");
    for_both_copies(&mut objects, source, |objects, copy| {
        assert_eq!(names_in(objects, copy), ["Upper", "Plain"]);
        let lower = objects.find_subobject::<Link>(copy, "Upper/Lower").unwrap();
        assert!(objects.is_owned(lower) && !objects.is_template(lower));
        assert_eq!(objects.find_subobject::<Link>(copy, "Plain"), None);
    });
    assert_eq!(objects.len(), 12);
}

#[test]
fn an_unowned_inner_object_is_copied_only_if_a_copied_property_refers_to_it() {
    let mut objects = store();
    let source = objects.create::<Link>();
    let [folder, far, orphan, orphans_friend] = ["Folder", "Far", "Orphan", "Friend"]
        .map(|name| add_loose::<Link>(&mut objects, source, name));
    let near = add_loose::<Link>(&mut objects, folder, "Near");
    objects[source].next = near;
    objects[near].next = far;
    objects[orphan].next = orphans_friend;
    for_both_copies(&mut objects, source, |objects, copy| {
        assert_eq!(names_in(objects, copy), ["Folder", "Far"]);
        assert_eq!(Some(objects[copy].next), objects.find_subobject(copy, "Folder/Near"));
        assert!(!objects.is_owned(objects[copy].next));
    });
}

#[test]
fn cycles_keep_their_shape_through_weak_references_and_the_root() {
    let mut objects = store();
    let source = objects.create::<Link>();
    let [a, b] = ["A", "B"].map(|name| add::<Link>(&mut objects, source, name));
    for (from, to) in [(source, a), (a, b), (b, source)] {
        (objects[from].next, objects[to].weak) = (to, from.downgrade());
    }
    for_both_copies(&mut objects, source, |objects, copy| {
        let [a, b] = ["A", "B"].map(|name| objects.find_subobject::<Link>(copy, name).unwrap());
        assert_eq!([copy, a, b].map(|it| objects[it].next), [a, b, copy]);
        assert_eq!([a, b, copy].map(|it| objects[it].weak), [copy, a, b].map(Obj::downgrade));
    });
}

#[test]
fn shared_and_soft_references_are_not_redirected() {
    let mut objects = store();
    let source = objects.create::<Link>();
    let inner = add_loose::<Link>(&mut objects, source, "Inner");
    (objects[source].shared, objects[source].soft) = (inner, Soft::new("Link_0/Inner"));
    for_both_copies(&mut objects, source, |objects, copy| {
        assert_eq!(objects[copy].shared, inner);
        assert_eq!(objects[copy].soft.resolve(objects), Some(inner));
        assert_eq!(objects.subobjects(copy).count(), 0);
    });
}

#[test]
fn a_reference_to_the_sources_outer_or_to_a_destroyed_object_stays() {
    let mut objects = store();
    let outer = objects.create::<Link>();
    let source = add::<Link>(&mut objects, outer, "Source");
    let gone = add::<Link>(&mut objects, source, "Gone");
    (objects[source].next, objects[source].weak) = (outer, gone.downgrade());
    gone.destroy(&mut objects);
    for_both_copies(&mut objects, source, |objects, copy| {
        assert_eq!((objects[copy].next, objects[copy].weak), (outer, gone.downgrade()));
        assert_eq!(objects.subobjects(copy).count(), 0);
    });
}

#[test]
fn a_template_outlives_the_collection_of_an_inner_object_that_it_held_weakly() {
    let mut objects = store();
    let source = objects.create::<Link>();
    objects[source].weak = add_loose::<Link>(&mut objects, source, "Inner").downgrade();
    let template = template_of(&mut objects, source).root(&mut objects);
    instance_of(&mut objects, template.handle());
    objects.collect_garbage();

    let expected = names_in(&objects, template.handle());
    let copy = instance_of(&mut objects, template.handle());
    assert_eq!(names_in(&objects, copy), expected);
    assert_eq!(objects[copy].weak.upgrade(&objects).is_some(), !expected.is_empty());
}

#[test]
fn a_template_in_the_slot_of_a_collected_one_gets_its_own_instances() {
    let mut objects = store();
    for name in ["First", "Second", "Third"] {
        let source = objects.create::<Link>();
        add::<Object>(&mut objects, source, name);
        let template = template_of(&mut objects, source);
        let copy = instance_of(&mut objects, template);
        assert_eq!(names_in(&objects, copy), [name]);
        objects.collect_garbage();
        assert!(!template.is_valid(&objects));
    }
}

#[test]
fn references_that_a_clone_moves_are_still_redirected() {
    #[derive(Property, Default)]
    struct Restless {
        first: Obj,
        second: Obj,
        rest: Vec<Obj>,
    }

    impl Clone for Restless {
        fn clone(&self) -> Self {
            let first = self.rest.first().copied().unwrap_or_default();
            let rest = Some(self.second).filter(|it| !it.is_null()).into_iter().collect();
            Restless { first, second: self.first, rest }
        }
    }

    #[derive(UClass, Default)]
    #[uclass(package = "instancing")]
    struct Juggler(Restless);

    let mut objects = store();
    let mut source = objects.create::<Juggler>();
    objects[source].0.first = add(&mut objects, source, "Ball");
    for _ in 0..3 {
        source = template_of(&mut objects, source);
        let copy = instance_of(&mut objects, source);
        let Restless { first, second, rest } = &objects[copy].0;
        let held = [first, second].into_iter().chain(rest).copied().filter(|it| !it.is_null());
        assert_eq!(held.collect::<Vec<_>>(), objects.subobjects(copy).collect::<Vec<_>>());
    }
}

#[test]
fn instances_own_their_buffs_in_every_container_and_share_an_outside_texture() {
    #[derive(UClass, Default)]
    #[uclass(package = "instancing")]
    struct Buff(u32);

    #[derive(Property, Clone, Default)]
    enum Stance {
        #[default]
        Idle,
        Buffed(Obj<Buff>),
    }

    #[derive(Property, Clone, Default)]
    struct Belt {
        charm: Obj<Buff>,
    }

    #[derive(UClass, Default)]
    #[uclass(package = "instancing")]
    struct Mage {
        field: Obj<Buff>,
        alias: Obj<Buff>,
        list: Vec<Obj<Buff>>,
        values: HashMap<String, Obj<Buff>>,
        keys: BTreeMap<Obj<Buff>, u8>,
        set: HashSet<Obj<Buff>>,
        option: Option<Obj<Buff>>,
        stance: Stance,
        belt: Belt,
        texture: Obj,
    }

    fn buffs(mage: &Mage) -> [Obj<Buff>; 8] {
        let Stance::Buffed(stance) = mage.stance else { panic!("the stance was lost") };
        let (key, member) = (*mage.keys.keys().next().unwrap(), *mage.set.iter().next().unwrap());
        assert!(mage.set.contains(&member) && mage.alias == mage.field);
        let (value, option) = (mage.values["fire"], mage.option.unwrap());
        [mage.field, mage.list[0], value, key, member, option, stance, mage.belt.charm]
    }

    let mut objects = store();
    let (source, texture) = (objects.create::<Mage>(), objects.create::<Object>());
    let [a, b, c, d, e, f, g, h] =
        ["A", "B", "C", "D", "E", "F", "G", "H"].map(|it| add_loose(&mut objects, source, it));
    objects[source] = Mage {
        field: a,
        alias: a,
        list: vec![b],
        values: [("fire".into(), c)].into(),
        keys: [(d, 1)].into(),
        set: [e].into(),
        option: Some(f),
        stance: Stance::Buffed(g),
        belt: Belt { charm: h },
        texture,
    };
    let template = template_of(&mut objects, source);
    let [first, second] = [(); 2].map(|()| instance_of(&mut objects, template));
    buffs(&objects[first]).into_iter().for_each(|buff| objects[buff].0 += 1);

    for (mage, strength) in [(first, 1), (second, 0), (template, 0), (source, 0)] {
        assert_eq!(buffs(&objects[mage]).map(|buff| objects[buff].0), [strength; 8]);
        assert_eq!(objects[mage].texture, texture);
    }
}

#[derive(UClass, Default)]
#[uclass(package = "instancing", only_for(server))]
struct Brain;

#[derive(UClass, Default)]
#[uclass(package = "instancing")]
struct BigBrain(#[base] Brain);

#[derive(UClass, Default)]
#[uclass(package = "instancing")]
struct Monster {
    brain: Obj<BigBrain>,
    parts: Vec<Obj>,
}

impl Construct for Monster {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.brain = init.create_default_subobject("Brain");
        for (name, role) in [("Mesh", Role::Client), ("Gizmo", Role::Editor)] {
            let part = init.create_default_subobject::<Object>(name);
            init.set_only_for(part, role);
            self.parts.push(part);
        }
    }
}

#[test]
fn a_role_leaves_out_what_it_does_not_need_and_references_to_it_are_null() {
    let cases: [(Role, &[&str]); 4] = [
        (Role::Standalone, &["Brain", "Mesh"]),
        (Role::Client, &["Mesh"]),
        (Role::Server, &["Brain"]),
        (Role::Editor, &["Brain", "Mesh", "Gizmo"]),
    ];
    for (role, expected) in cases {
        let mut objects = store_for(role);
        let archetype = objects.create_template(NewObject::<Monster>::new()).unwrap();
        assert_eq!(names_in(&objects, archetype), ["Brain", "Mesh", "Gizmo"]);
        let new = NewObject::<Monster>::new;
        for new in [new(), new().transients_from_cdo(), new().template(archetype)] {
            let handle = objects.create_with(new).unwrap();
            assert_eq!(names_in(&objects, handle), expected, "{role}");
            let Monster { brain, parts } = &objects[handle];
            let found = ["Brain", "Mesh", "Gizmo"]
                .map(|name| objects.find_subobject::<Object>(handle, name).unwrap_or_default());
            assert_eq!([brain.upcast(), parts[0], parts[1]], found, "{role}");
        }
    }
}

#[test]
fn a_class_that_the_role_does_not_need_is_refused() {
    let mut objects = store_for(Role::Client);
    assert_eq!(
        refusal(objects.create_with(NewObject::<BigBrain>::new())),
        "`BigBrain` is not instanced in a client store"
    );
    assert!(objects.is_empty());
}

#[test]
fn keys_that_all_become_null_leave_one_entry_whatever_the_hash_order() {
    #[derive(UClass, Default)]
    #[uclass(package = "instancing")]
    struct Tally(#[uproperty(transient)] HashMap<Obj, u32>);

    let mut objects = store();
    let source = objects.create::<Tally>();
    for score in 3..20 {
        let key = add(&mut objects, source, &format!("Key{score}"));
        objects[source].0.insert(key, score);
    }
    for_both_copies(&mut objects, source, |objects, copy| {
        assert_eq!(objects[copy].0, [(Obj::null(), 3)].into());
    });
}
