//! Saving random changes over texts in random styles.

use uclass_asset::{Data, Document, ObjectEntry, Values};

use crate::random_documents::Random;
use crate::text_format::read;
use crate::text_rewrite::save;
use crate::text_styles::restyle;

fn shake<T>(list: &mut Vec<T>, random: &mut Random, new: Option<T>) {
    if !list.is_empty() && random.one_in(4) {
        let taken = list.remove(random.below(list.len()));
        if random.one_in(2) {
            list.insert(random.below(list.len() + 1), taken);
        }
    }
    if let Some(new) = new.filter(|_| random.one_in(4)) {
        list.insert(random.below(list.len() + 1), new);
    }
}

fn unused_name<T>(list: &[T], name: fn(&T) -> &str, random: &mut Random) -> Option<String> {
    Some(random.name()).filter(|new| list.iter().all(|it| name(it) != new))
}

fn change_data(data: &mut Data, random: &mut Random) {
    match data {
        _ if random.one_in(8) => *data = random.data(2),
        Data::Table(values) => change_values(values, random),
        Data::List(list) => {
            list.iter_mut().for_each(|it| change_data(it, random));
            let new = if random.one_in(2) { random.data(1) } else { Data::Table(random.values(0)) };
            shake(list, random, Some(new));
        }
        _ => {}
    }
}

fn change_values(values: &mut Values, random: &mut Random) {
    values.retain(|_, _| !random.one_in(6));
    values.values_mut().for_each(|data| change_data(data, random));
    if random.one_in(4) {
        values.extend(random.values(1));
    }
}

fn change_objects(objects: &mut Vec<ObjectEntry>, random: &mut Random) {
    for object in &mut *objects {
        if random.one_in(8) {
            *object = random.object(object.name.clone(), 1);
        }
        change_values(&mut object.values, random);
        change_objects(&mut object.subobjects, random);
    }
    let new = unused_name(objects, |it| &it.name, random).map(|name| random.object(name, 1));
    shake(objects, random, new);
}

fn change(document: &mut Document, random: &mut Random) {
    for class in &mut document.classes {
        let new =
            unused_name(&class.properties, |it| &it.name, random).map(|it| random.property(it));
        shake(&mut class.properties, random, new);
        change_values(&mut class.defaults.values, random);
        change_objects(&mut class.defaults.subobjects, random);
    }
    let new = unused_name(&document.classes, |it| &it.name, random).map(|it| random.class(it));
    shake(&mut document.classes, random, new);
    change_objects(&mut document.templates, random);
    change_objects(&mut document.root.subobjects, random);
}

/// `document` with integers in place of the floats that equal them.
fn meaning(mut document: Document) -> Document {
    fn data(it: &mut Data) {
        match it {
            Data::Float(float) if (*float as i64 as f64).to_bits() == float.to_bits() => {
                *it = Data::Int(*float as i64);
            }
            Data::List(list) => list.iter_mut().for_each(data),
            Data::Table(table) => table.values_mut().for_each(data),
            _ => {}
        }
    }
    fn object(it: &mut ObjectEntry) {
        it.values.values_mut().for_each(data);
        it.subobjects.iter_mut().for_each(object);
    }
    for class in &mut document.classes {
        class.properties.iter_mut().flat_map(|it| &mut it.default).for_each(data);
        object(&mut class.defaults);
    }
    document.templates.iter_mut().chain([&mut document.root]).for_each(object);
    document.save_game.iter_mut().flat_map(Values::values_mut).for_each(data);
    document
}

#[test]
fn any_document_saves_over_any_style() {
    for seed in 0..250 {
        let random = &mut Random::new(seed);
        let mut document = random.document();
        let old = restyle(&document.to_toml().unwrap(), random);
        assert_eq!(read(&old), document, "seed {seed}:\n{old}");
        assert_eq!(save(&old, &document), old, "seed {seed}");

        if random.one_in(8) {
            document = random.document()
        } else {
            change(&mut document, random)
        }
        let new = save(&old, &document);
        assert_eq!(meaning(read(&new)), meaning(document), "seed {seed}:\n{old}\n\n{new}");
        assert!(new.parse::<toml::Table>().is_ok(), "seed {seed}:\n{new}");
        assert!(new.trim_start_matches('\u{feff}').starts_with("# top"), "seed {seed}");
        assert!(!old.contains('\r') || !new.replace("\r\n", "").contains('\n'), "seed {seed}");
    }
}

#[test]
fn moving_objects_loses_no_comment() {
    for seed in 0..150 {
        let random = &mut Random::new(seed);
        let mut document = random.document();
        let old = restyle(&document.to_toml().unwrap(), random);
        document.root.subobjects.reverse();
        document.root.subobjects.iter_mut().for_each(|it| it.subobjects.reverse());
        document.classes.iter_mut().for_each(|it| it.properties.reverse());
        let new = save(&old, &document);
        assert_eq!(read(&new), document, "seed {seed}");
        assert_eq!(new.matches("# c").count(), old.matches("# c").count(), "seed {seed}:\n{new}");
    }
}
