//! Opaque fields, and the report of what `construct` puts into skipped ones.

use std::sync::{Arc, Mutex, OnceLock};

use tracing::Dispatch;
use tracing::level_filters::LevelFilter;
use uclass_core::prelude::*;

use crate::fixture::*;

/// It implements nothing.
struct Mesh(u32);

#[derive(UClass, Default)]
#[uclass(package = "unreflected")]
struct Prop {
    /// With this the class would be copied as bytes, but for its mesh.
    size: [f32; 4],
    #[uproperty(opaque)]
    mesh: Option<Arc<Mesh>>,
}

impl Construct for Prop {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.mesh = Some(Arc::new(Mesh(3)));
    }
}

#[derive(UClass, Default)]
#[uclass(package = "unreflected")]
struct Crate {
    #[base]
    prop: Prop,
    #[uproperty(skip)]
    hits: u32,
}

#[derive(UClass, Default)]
#[uclass(package = "unreflected", post_construct)]
struct Barrel {
    #[base]
    prop: Prop,
}

fn assert_clones_the_mesh<T: IsA<T> + IsA<Prop>>() {
    let mut objects = store();
    let mesh_of =
        |objects: &Objects, prop: Obj<T>| objects[prop.upcast::<Prop>()].mesh.clone().unwrap();
    let (cdo, first) = (objects.cdo::<T>(), objects.create::<T>());
    let mesh = mesh_of(&objects, cdo);
    assert!(Arc::ptr_eq(&mesh, &mesh_of(&objects, first)));
    assert_eq!(Arc::strong_count(&mesh), 3);

    objects[first.upcast::<Prop>()].mesh = Some(Arc::new(Mesh(8)));
    assert!(
        objects.overrides(first).unwrap().is_empty() && objects.get_value(first, "mesh").is_err()
    );
    let template = template_of(&mut objects, first);
    for copy in [instance_of(&mut objects, template), objects.duplicate(first).unwrap()] {
        assert_eq!(mesh_of(&objects, copy).0, 8);
    }
}

#[test]
fn an_opaque_field_is_cloned_by_every_way_of_copying() {
    assert_clones_the_mesh::<Prop>();
    assert_clones_the_mesh::<Crate>();
    assert_clones_the_mesh::<Barrel>();
}

#[derive(UClass, Default)]
#[uclass(package = "unreflected")]
struct Statue {
    #[uproperty(skip)]
    mesh: Option<Arc<Mesh>>,
    #[uproperty(skip)]
    visitors: Mutex<u32>,
    #[uproperty(skip)]
    untouched: Vec<Mesh>,
}

impl Construct for Statue {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        (self.mesh, self.visitors) = (Some(Arc::new(Mesh(1))), 2.into());
        let [dented, whole] =
            ["Dented", "Whole"].map(|name| init.create_default_subobject::<Crate>(name));
        init[dented].hits = 1;
        init[whole].size[0] = 1.0;
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// What `work` gives, and what it logs.
pub fn logging<R>(work: impl FnOnce() -> R) -> (R, String) {
    // With a single subscriber, tracing lets a thread that has none switch a callsite off for all. This
    // one wants no level, so no callsite is asked about while it is the only one.
    static SECOND: OnceLock<Dispatch> = OnceLock::new();
    SECOND.get_or_init(|| tracing_subscriber::fmt().with_max_level(LevelFilter::OFF).into());
    let log = Log::default();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt().with_writer(move || writer.clone()).finish();
    let result = tracing::subscriber::with_default(subscriber, work);
    (result, String::from_utf8(log.0.lock().unwrap().clone()).unwrap())
}

#[test]
fn what_construct_puts_into_a_skipped_field_is_reported_once() {
    let mut objects = store();
    let (statues, log) = logging(|| [(); 2].map(|()| objects.create::<Statue>()));
    let statue = &objects[statues[1]];
    assert!(statue.mesh.is_none() && statue.untouched.is_empty());

    let reports = log.lines().filter(|line| line.contains("mark it `#[uproperty(opaque)]`"));
    let fields = reports
        .filter_map(|line| line.split("constructing `Statue` sets ").nth(1)?.split(',').next());
    assert!(fields.eq(["`Statue::mesh`", "`Statue::visitors`", "`Crate::hits`"]), "{log}");
}
