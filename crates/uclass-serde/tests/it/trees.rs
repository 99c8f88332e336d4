//! Subobjects, archetypes, pins and hooks.

use uclass_asset::{FileExt, MemoryFiles};
use uclass_core::prelude::*;
use uclass_serde::SerdeExt;

use crate::fixture::*;

fn names(objects: &Objects, outer: Obj<Ship>) -> Vec<String> {
    objects.subobjects(outer).map(|inner| objects.name(inner).unwrap().to_string()).collect()
}

fn template(objects: &mut Objects) -> Obj<Ship> {
    let clipper = objects.create_template(NewObject::<Ship>::new().name("Clipper")).unwrap();
    let edit = clipper.edit_template(objects, |clipper| {
        let jib = clipper.add_subobject(NewObject::<Sail>::new().name("Jib"))?;
        clipper.others = vec![jib.upcast()];
        clipper.crew = 20;
        clipper.set_property(jib, "area", 0.0_f32)
    });
    edit.map(|_| clipper).unwrap()
}

#[test]
fn subobjects_come_back_added_removed_replaced_and_in_order() {
    let mut objects = store();
    let clipper = template(&mut objects);
    let ship = objects.create_with(NewObject::<Ship>::new().template(clipper)).unwrap();
    let tender = add::<Ship>(&mut objects, ship, "Tender");
    objects[tender].sail.destroy(&mut objects);
    objects[ship].sail.destroy(&mut objects);
    objects.find_subobject::<Sail>(ship, "Jib").unwrap().destroy(&mut objects);
    add::<Object>(&mut objects, ship, "Jib");
    objects.create_with(NewObject::<Sail>::new().outer(ship).name("Spare")).unwrap();
    objects.create_with(NewObject::<Sail>::new().subobject_of(ship).transient()).unwrap();
    for format in FORMATS {
        let copy = format.copy(&mut objects, ship);
        let inner = |name| objects.find_subobject::<Object>(copy, name).unwrap();
        assert_eq!(names(&objects, copy), ["Tender", "Jib", "Spare"]);
        assert_eq!(objects.subobjects(inner("Tender")).count(), 0);
        assert_eq!(objects.class_of(inner("Jib")), Some(Class::of::<Object>()));
        assert!(objects.is_owned(inner("Jib")) && !objects.is_owned(inner("Spare")));
    }
}

#[test]
fn an_inherited_subobject_keeps_its_place_behind_an_added_one() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    add::<Sail>(&mut objects, ship, "Jib");
    objects.reparent(objects[ship].sail, ship).unwrap();
    let copy = Format::Json.copy(&mut objects, ship);
    assert_eq!(names(&objects, copy), ["Jib", "Sail"]);
    assert!(objects.is_owned(objects[copy].sail));
}

#[test]
fn a_copy_follows_its_archetype_except_where_it_was_pinned_or_differed() {
    for format in FORMATS {
        let mut objects = store();
        let clipper = template(&mut objects);
        let ship = objects.create_with(NewObject::<Ship>::new().template(clipper)).unwrap();
        objects.set_property(ship, "size.width", 0_u8).unwrap();
        objects[ship].motto = None;
        let copy = format.copy(&mut objects, ship);
        assert_eq!(
            (objects.archetype(copy), pins(&objects, copy)),
            (Some(clipper.upcast()), vec!["size.width".into()])
        );

        let edit = clipper.edit_template(&mut objects, |clipper| {
            (clipper.crew, clipper.size, clipper.motto) =
                (30, Size { width: 5, height: 6 }, Some("Home".into()));
            Ok(())
        });
        edit.unwrap();
        let copy = &objects[copy];
        assert_eq!((copy.crew, copy.size, &copy.motto), (30, Size { width: 0, height: 6 }, &None));
    }
}

#[test]
fn a_template_comes_back_as_one_in_another_store() {
    for format in FORMATS {
        let (mut source, mut objects) = (store(), store());
        let clipper = template(&mut source);
        let copy = format
            .load::<Ship>(&mut objects, &format.write(&source.serializable(clipper)))
            .unwrap();
        assert!(objects.is_template(copy) && objects[copy].loads.is_empty());
        assert_eq!(pins(&objects, objects[copy].others[0]), ["area"]);
        let ship = objects.create_with(NewObject::<Ship>::new().template(copy)).unwrap();
        assert_eq!(
            (objects[ship].crew, objects[ship].others[0]),
            (20, objects.find_subobject(ship, "Jib").unwrap())
        );
    }
}

#[test]
fn a_class_default_object_and_a_default_subobject_can_be_roots() {
    let (mut source, mut objects) = (store(), store());
    let (ship, cdo) = (source.create::<Ship>(), source.cdo::<Ship>());
    let sail = Format::Json
        .load::<Sail>(&mut objects, json(&source, source[ship].sail).as_bytes())
        .unwrap();
    assert_eq!(objects.path(objects.archetype(sail).unwrap()).unwrap(), "Default__Ship/Sail");

    let copy = Format::Json.load::<Ship>(&mut objects, json(&source, cdo).as_bytes()).unwrap();
    assert!(objects.is_template(copy) && objects.overrides(copy).unwrap().is_empty());
    assert_eq!(names(&objects, copy), ["Sail"]);
}

#[test]
fn an_object_of_a_data_defined_class_keeps_its_class_and_added_properties() {
    let mut objects = store();
    let definition = ClassDefinition::<Ship>::new("game.Raider", Class::of::<Ship>())
        .property(PropertyDefinition::new("prey", Vec::<Obj>::new()));
    let class = objects.define_class(definition, |_| Ok(())).unwrap();
    let raider = objects.create_with(NewObject::new().class(class)).unwrap();
    objects.set_property(raider, "prey", vec![objects[raider].sail.upcast::<Object>()]).unwrap();
    for format in FORMATS {
        let copy = format.copy(&mut objects, raider);
        assert_eq!(objects.class_of(copy), Some(class));
        assert_eq!(
            objects.get_property::<Vec<Obj>>(copy, "prey").unwrap(),
            [objects[copy].sail.upcast()]
        );
    }
}

#[test]
fn post_load_runs_once_with_all_values_in_place() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    let sail = objects[ship].sail;
    objects[sail].area = 7.0;
    for format in FORMATS {
        let copy = format.copy(&mut objects, ship);
        assert_eq!(objects[copy].loads, [7.0]);
    }
}

#[test]
fn values_alone_fill_the_object_that_the_caller_describes() {
    let mut objects = store();
    let (clipper, port) = (template(&mut objects), objects.create::<Object>());
    let new = NewObject::<Ship>::new().template(clipper).subobject_of(port).name("Ariel");
    let ship = objects
        .deserialize(new, serde_json::json!({ "size": { "width": 3 }, "./Sail": { "area": 2 } }))
        .unwrap();
    assert_eq!(objects.path(ship).unwrap(), "Object_0/Ariel");
    assert_eq!((objects[ship].crew, &objects[ship].loads[..]), (20, &[2.0][..]));
    assert_eq!(pins(&objects, ship), ["size.width"]);
}

#[test]
fn a_subobject_is_found_by_the_name_that_it_had() {
    let mut objects = store();
    let clipper = template(&mut objects);
    let ship = objects.create_with(NewObject::<Ship>::new().template(clipper)).unwrap();
    let jib = objects[ship].others[0].cast::<Sail>(&objects).unwrap();
    objects[jib].area = 4.0;
    let before = json(&objects, ship);
    clipper
        .edit_template(&mut objects, |clipper| clipper.rename_subobject(clipper.others[0], "Genoa"))
        .unwrap();

    let copy = Format::Json.load::<Ship>(&mut objects, before.as_bytes()).unwrap();
    let genoa = objects.find_subobject::<Sail>(copy, "Genoa").unwrap();
    assert_eq!(names(&objects, copy), ["Sail", "Genoa"]);
    assert_eq!((objects[copy].others[0], objects[genoa].area), (genoa.upcast(), 4.0));
}

#[test]
fn a_load_inside_a_transaction_is_undone_with_it() {
    let mut objects = store();
    let ship = objects.create::<Ship>();
    objects[ship].crew = 3;
    let copy = objects
        .transaction("Paste", |objects| Ok::<_, ()>(Format::Json.copy(objects, ship)))
        .unwrap();
    objects.undo().unwrap();
    assert!(!copy.is_valid(&objects));
    objects.redo().unwrap();
    assert_eq!(objects[copy].crew, 3);
}

#[test]
fn while_there_is_a_history_a_template_is_loaded_as_one_step() {
    let (mut source, mut objects) = (store(), store());
    let (clipper, ship) = (template(&mut source), objects.create::<Ship>());
    objects.transaction("Earlier", |objects| objects.set_property(ship, "crew", 1_u32)).unwrap();
    let bytes = Format::Postcard.write(&source.serializable(clipper));
    let copy = Format::Postcard.load::<Ship>(&mut objects, &bytes).unwrap();
    assert_eq!((objects[copy].crew, objects.undo_label()), (20, Some("Load template")));
    objects.undo().unwrap();
    assert_eq!((copy.is_valid(&objects), objects.undo_label()), (false, Some("Earlier")));
}

#[test]
fn another_template_at_the_archetypes_path_is_refused() {
    let mut source = store();
    let clipper = template(&mut source);
    let ship = source.create_with(NewObject::<Ship>::new().template(clipper)).unwrap();
    let differences =
        [r#"{ "crew": 21 }"#, r#"{ "size": { "width": 1 } }"#, r#"{ "./Jib": { "area": 1 } }"#];
    for (format, difference) in
        FORMATS.into_iter().flat_map(|format| differences.map(|json| (format, json)))
    {
        let (mut objects, bytes) = (store(), format.write(&source.serializable(ship)));
        let namesake = template(&mut objects);
        let copy = format.load::<Ship>(&mut objects, &bytes).unwrap();
        assert_eq!(objects.archetype(copy), Some(namesake.upcast()));

        patch(&mut objects, namesake, difference).unwrap();
        let count = objects.len();
        let error = format.load::<Ship>(&mut objects, &bytes).unwrap_err().to_string();
        assert!(error.contains("`/Clipper` is another template"), "{error}");
        assert_eq!(objects.len(), count);
    }
}

#[test]
fn without_its_fingerprint_an_object_takes_the_template_as_it_is_now() {
    let mut objects = store();
    let clipper = template(&mut objects);
    let ship = objects.create_with(NewObject::<Ship>::new().template(clipper)).unwrap();
    let mut written = serde_json::to_value(objects.serializable(ship)).unwrap();
    patch(&mut objects, clipper, r#"{ "crew": 21 }"#).unwrap();
    written["$objects"][0].as_object_mut().unwrap().remove("fingerprint").unwrap();
    let copy = objects.deserialize(NewObject::<Ship>::new(), written).unwrap();
    assert_eq!((objects.archetype(copy), objects[copy].crew), (Some(clipper.upcast()), 20));
}

#[test]
fn a_template_is_told_from_its_namesake_in_another_file() {
    let files = MemoryFiles::new();
    for (path, crew) in [("own.toml", 7), ("other.toml", 8)] {
        files.insert(
            path,
            format!("format = 1\n[templates.T]\nclass = 'Ship'\nvalues.crew = {crew}\n"),
        );
    }
    let store_with = |path| {
        let mut objects = store();
        objects.set_file_source(files.clone());
        let template = objects.load_object::<Ship>(path).unwrap();
        (objects, template)
    };
    let (mut source, template) = store_with("own.toml#T");
    let ship = source.create_with(NewObject::<Ship>::new().template(template)).unwrap();
    let written = json(&source, ship);

    let (mut objects, template) = store_with("own.toml#T");
    let copy = Format::Json.load::<Ship>(&mut objects, written.as_bytes()).unwrap();
    assert_eq!(objects.archetype(copy), Some(template.upcast()));

    let (mut objects, _) = store_with("other.toml#T");
    let error = refusal(Format::Json.load::<Ship>(&mut objects, written.as_bytes()));
    assert!(error.contains("`/T` is another template"), "{error}");
}
