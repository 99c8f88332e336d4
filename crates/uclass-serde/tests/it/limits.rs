//! Input cannot overflow the stack or take the memory.

use serde::{Deserialize, Serialize};
use uclass_core::prelude::*;
use uclass_serde::SerdeExt;

use crate::fixture::*;

#[derive(Property, Clone, Default)]
struct Chain(Option<Box<Chain>>);

#[derive(Property, Clone, Default)]
enum Branch {
    #[default]
    Leaf,
    Fork {
        left: Box<Branch>,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Links(Option<Box<Links>>);

#[derive(UClass, Default)]
struct Deep {
    chain: Chain,
    branch: Branch,
    units: Vec<()>,
    #[uproperty(serde)]
    any: serde_json::Value,
    #[uproperty(serde)]
    links: Links,
}

/// On the stack that Windows gives a program.
fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

/// A table of one property, in postcard, which has no limit of its own.
fn patch_bytes(name: &str, value: &[u8]) -> String {
    let mut objects = store();
    let deep = objects.create::<Deep>();
    let bytes = [&[1, name.len() as u8], name.as_bytes(), value].concat();
    objects
        .patch(deep, &mut postcard::Deserializer::from_bytes(&bytes))
        .unwrap_err()
        .reason()
        .into()
}

#[test]
fn deep_input_is_refused() {
    on_a_small_stack(|| {
        assert_eq!(patch_bytes("chain", &[1; 100_000]), "values nest more than 64 deep");
        assert_eq!(
            patch_bytes("branch", &b"\x01\x04Fork\x01\x04left".repeat(10_000)),
            "values nest more than 64 deep"
        );
        // Lists of one `Value` each. Postcard drops the message of `Value`'s own limit.
        assert_eq!(
            patch_bytes("any", &[6, 1].repeat(100_000)),
            postcard::Error::SerdeDeCustom.to_string()
        );

        let mut objects = store();
        let deep = objects.create::<Deep>();
        let lists = format!(r#"{{ "any": {}{} }}"#, "[".repeat(120), "]".repeat(120));
        assert_eq!(
            refusal(patch(&mut objects, deep, &lists)),
            "at `any`: values nest more than 64 deep"
        );
    });
}

#[test]
fn a_type_that_wraps_itself_does_not_unwrap_one_value_for_ever() {
    on_a_small_stack(|| {
        let mut objects = store();
        let deep = objects.create::<Deep>();
        assert!(
            refusal(patch(&mut objects, deep, r#"{ "chain": 1 }"#))
                .ends_with("nest more than 64 deep")
        );
        assert!(
            refusal(patch(&mut objects, deep, r#"{ "links": 1 }"#))
                .ends_with("however often it is wrapped")
        );
    });
}

#[test]
fn what_is_too_deep_to_read_is_not_written() {
    on_a_small_stack(|| {
        let mut objects = store();
        let deep = objects.create::<Deep>();
        for _ in 0..31 {
            objects[deep].chain = Chain(Some(Box::new(objects[deep].chain.clone())));
        }
        for format in [Format::Json, Format::ReversedJson, Format::Postcard] {
            format.copy(&mut objects, deep);
        }
        objects[deep].chain = Chain(Some(Box::new(objects[deep].chain.clone())));
        let error = serde_json::to_string(&objects.serializable(deep)).unwrap_err();
        assert!(error.to_string().ends_with("values nest more than 64 deep"));
    });
}

#[test]
fn a_false_length_ends_with_the_input() {
    let length = postcard::to_stdvec(&(u64::MAX >> 1)).unwrap();
    assert_eq!(
        patch_bytes("units", &length),
        postcard::Error::DeserializeUnexpectedEnd.to_string()
    );
}
