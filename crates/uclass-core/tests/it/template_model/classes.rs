//! The native classes of the forest, and the model's account of their defaults.

use uclass_core::prelude::*;

use super::forest::{Forest, Id, Leaf, Own, Val};

#[derive(Property, Clone, Copy, Debug, Default)]
pub struct Span {
    pub x: i32,
    pub y: i32,
}

#[derive(UClass, Debug, Default)]
pub struct Twig {
    pub level: i32,
    pub span: Span,
    pub marks: Vec<i32>,
    pub link: Obj<Twig>,
    pub links: Vec<Obj<Twig>>,
}

#[derive(UClass, Default)]
pub struct Branch {
    #[base]
    twig: Twig,
    sap: i32,
}

impl Construct for Branch {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let shoot = init.create_default_subobject::<Twig>("a");
        init[shoot].level = 1;
        init[shoot].link = init.handle().upcast();
        self.link = shoot;
    }
}

#[derive(UClass, Default)]
pub struct Bough {
    #[base]
    branch: Branch,
}

impl Construct for Bough {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.links = vec![init.create_default_subobject::<Branch>("b").upcast()];
        self.span.x = 2;
    }
}

/// First used at some point of a run, when its bases may have been edited.
#[derive(UClass, Default)]
pub struct Latecomer {
    #[base]
    bough: Bough,
}

pub const LATE_LEVEL: i32 = 2;

impl Construct for Latecomer {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.level = LATE_LEVEL;
    }
}

pub const NATIVE: [&str; 4] = ["Twig", "Branch", "Bough", "Latecomer"];
pub const TWIG_LEAVES: [Leaf; 6] = ["level", "span.x", "span.y", "marks", "link", "links"];

/// The data-defined classes, each with the number, struct and reference that it may declare.
pub const DEFINED: [(&str, [&[Leaf]; 3]); 3] = [
    ("Oak", [&["rings"], &["crown.x", "crown.y"], &["link_up"]]),
    ("Elm", [&["knots"], &["shade.x", "shade.y"], &["link_down"]]),
    ("Ash", [&["burls"], &["roots.x", "roots.y"], &["link_over"]]),
];

pub fn property_of(leaf: Leaf) -> &'static str {
    leaf.split_once('.').map_or(leaf, |(property, _)| property)
}

/// The zero of the leaf's type.
pub fn blank(leaf: Leaf) -> Val {
    match leaf {
        "marks" => Val::Ints(Vec::new()),
        "links" => Val::Refs(Vec::new()),
        _ if leaf.starts_with("link") => Val::Ref(None),
        _ => Val::Int(0),
    }
}

pub fn native_forest() -> Forest {
    let mut forest = Forest::default();
    let blanks = |leaves: &[Leaf]| leaves.iter().map(|&leaf| (leaf, blank(leaf))).collect();
    let set = |forest: &mut Forest, node: Id, leaf, value| {
        forest[node].own.insert(leaf, Own { value, is_pinned: false });
    };
    let twig = forest.add_class("Twig", None, blanks(&TWIG_LEAVES));

    let branch = forest.add_class("Branch", Some(twig), blanks(&["sap"]));
    let shoot = forest.instantiate(twig, Some(branch), "a", true);
    set(&mut forest, shoot, "level", Val::Int(1));
    set(&mut forest, shoot, "link", Val::Ref(Some(branch)));
    set(&mut forest, branch, "link", Val::Ref(Some(shoot)));

    let bough = forest.add_class("Bough", Some(branch), Vec::new());
    let fork = forest.instantiate(branch, Some(bough), "b", true);
    set(&mut forest, bough, "links", Val::Refs(vec![Some(fork)]));
    set(&mut forest, bough, "span.x", Val::Int(2));
    forest
}
