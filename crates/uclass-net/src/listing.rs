//! Comparing a client's objects with the server's, by reflection alone.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use uclass_actor::Actor;
use uclass_core::extend::{Content, Fields, Scalar, View, WeakValue};
use uclass_core::{Obj, Objects, Value};

use crate::directory::{Directory, Reference, actor_of, join, subobjects_of};
use crate::schema::{Condition, Layout, Layouts};
use crate::state::quantized;

/// The replicated state of one client, as it has it or as its server says it should.
///
/// Its text has a line for each value, with the object's identity, the property and the value between
/// tabs. Parse that to compare listings of two processes. `initial_only` properties are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing(BTreeMap<(String, String), String>);

/// One side cannot know how the other has a value or, in place of a property, an object and all in it.
const UNKNOWN: &str = "(unknown)";

impl Listing {
    /// How many values it has.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A sentence for each value in which a client's listing differs from this one of the server's.
    pub fn differences(&self, client: &Listing) -> Vec<String> {
        let is_unknown = |object: &str| {
            let outers = object.match_indices('/').map(|(end, _)| &object[..end]).chain([object]);
            outers
                .map(|outer| (outer.into(), UNKNOWN.into()))
                .any(|key| self.0.contains_key(&key) || client.0.contains_key(&key))
        };
        let keys = self.0.keys().chain(client.0.keys().filter(|key| !self.0.contains_key(key)));
        let differing = keys.filter(|key| {
            self.0.get(key) != client.0.get(key)
                && !is_unknown(&key.0)
                && self.0.get(key).is_none_or(|value| value != UNKNOWN)
        });
        let sentences = differing.map(|key @ (object, property)| {
            let [server, client] =
                [self, client].map(|side| side.0.get(key).map_or("nothing", String::as_str));
            format!("{object} {property}: the server has {server}, and the client {client}")
        });
        sentences.collect()
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|((object, property), value)| {
            writeln!(f, "{object}\t{property}\t{value}")
        })
    }
}

/// Any text is a listing: a line that lacks its tabs is a value that the other side does not have.
impl FromStr for Listing {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Listing, Infallible> {
        let entries = text.lines().filter(|line| !line.is_empty()).map(|line| {
            let mut parts = line.splitn(3, '\t');
            let [object, property, value] =
                [(); 3].map(|()| parts.next().unwrap_or_default().to_owned());
            ((object, property), value)
        });
        Ok(Listing(entries.collect()))
    }
}

pub(crate) struct Lister<'a> {
    objects: &'a Objects,
    directory: &'a Directory,
    /// Whether the client has an actor as the server does. A reference to any other spawned one is null there.
    has: &'a dyn Fn(Obj<Actor>) -> bool,
    layouts: Layouts,
    nulls: usize,
    /// The value refers to a subobject of a placed actor that the client is not kept up to date on.
    is_unsure: bool,
    pub(crate) listing: Listing,
}

impl<'a> Lister<'a> {
    pub(crate) fn new(
        objects: &'a Objects,
        directory: &'a Directory,
        has: &'a dyn Fn(Obj<Actor>) -> bool,
    ) -> Self {
        Lister {
            objects,
            directory,
            has,
            layouts: Layouts::default(),
            nulls: 0,
            is_unsure: false,
            listing: Listing::default(),
        }
    }

    /// Adds an actor, and those of its subobjects that `is_wanted` passes.
    pub(crate) fn add_actor(
        &mut self,
        actor: Obj<Actor>,
        is_owner: bool,
        is_wanted: impl Fn(Obj, &Layout) -> bool,
    ) {
        let identity = self.directory.name(self.objects, actor.upcast()).to_string();
        self.listing.0.insert((identity.clone(), "(owned)".into()), is_owner.to_string());
        let level = self.objects.outer(actor).and_then(|level| self.directory.level_id(level));
        self.listing.0.insert((identity.clone(), "(level)".into()), level.unwrap_or(0).to_string());
        for (object, path) in
            [(actor.upcast(), String::new())].into_iter().chain(subobjects_of(self.objects, actor))
        {
            let Some(layout) =
                self.layouts.of(self.objects, object).filter(|layout| is_wanted(object, layout))
            else {
                continue;
            };
            let identity = join(&identity, &path.escape_debug().to_string());
            for field in &layout.fields {
                if field.condition.admits(is_owner)
                    && field.condition != Condition::InitialOnly
                    && let Ok(view) = self.objects.view(object, &field.path)
                {
                    let value = self.text(view, field.step);
                    let value =
                        if std::mem::take(&mut self.is_unsure) { UNKNOWN.into() } else { value };
                    self.listing.0.insert((identity.clone(), field.name.clone()), value);
                }
            }
            self.listing.0.insert((identity, "(class)".into()), layout.class.clone());
        }
    }

    /// Adds an actor that stands for none of the server's, if its class is one that only the server may spawn.
    pub(crate) fn add_stray(&mut self, actor: Obj<Actor>) {
        if let Some(layout) = self.layouts.of_replicated(self.objects, actor) {
            let path = self.objects.path(actor).unwrap_or_default().escape_debug().to_string();
            self.listing.0.insert((path, "(class)".into()), layout.class.clone());
        }
    }

    pub(crate) fn add_unknown(&mut self, actor: Obj<Actor>, path: &str) {
        let identity = self.directory.name(self.objects, actor.upcast()).to_string();
        self.listing.0.insert(
            (join(&identity, &path.escape_debug().to_string()), UNKNOWN.into()),
            String::new(),
        );
    }

    fn text(&mut self, view: View<'_>, step: Option<f64>) -> String {
        match view.read() {
            Content::Scalar(scalar) => self.scalar(scalar, step),
            Content::Option(content) => content
                .map_or("None".into(), |content| format!("Some({})", self.text(content, step))),
            Content::List(items) => format!(
                "[{}]",
                items.iter().map(|item| self.text(item, step)).collect::<Vec<_>>().join(", ")
            ),
            Content::Struct(fields) => self.fields(fields, step),
            Content::Variant(_, variant, fields) => {
                format!("{}{}", variant.name(), self.fields(fields, step))
            }
            Content::Set(entries) | Content::Map(entries) => {
                let mut texts = Vec::new();
                entries.for_each(|key, value| {
                    let nulls = self.nulls;
                    let key = self.text(key, step.filter(|_| entries.keeps_order()));
                    // Keys that a client cannot tell apart fall together there.
                    if nulls == self.nulls {
                        texts.push(format!("{key}: {}", self.text(value, step)));
                    }
                });
                if !entries.keeps_order() {
                    texts.sort();
                }
                format!("{{{}}}", texts.join(", "))
            }
            Content::Adapted(proxy) => self.text(proxy.view(), step),
            _ => String::new(),
        }
    }

    fn fields(&mut self, fields: Fields<'_>, step: Option<f64>) -> String {
        let saved = fields.iter().filter(|(field, _)| field.ty().is_saved());
        let texts: Vec<_> = saved
            .map(|(field, view)| format!("{}: {}", field.name(), self.text(view, step)))
            .collect();
        if texts.is_empty() { String::new() } else { format!("({})", texts.join(", ")) }
    }

    fn scalar(&mut self, scalar: Scalar<'_>, step: Option<f64>) -> String {
        let rounded = |value: f64| step.map_or(value, |step| quantized(value, step));
        match scalar {
            Scalar::F32(value) => format!("{:?}", rounded(value.into()) as f32),
            Scalar::F64(value) => format!("{:?}", rounded(value)),
            Scalar::Freeform(freeform) => {
                self.text(View::of(&freeform.value().map(WeakValue::new).unwrap_or_default()), step)
            }
            Scalar::Ref(object) => {
                let mut name = self.directory.name(self.objects, object);
                if matches!(name, Reference::Spawned(..))
                    && !actor_of(self.objects, object).is_some_and(self.has)
                {
                    name = Reference::Null;
                }
                if matches!(&name, Reference::Placed(_, path) if path.contains('/')) {
                    self.is_unsure |= !actor_of(self.objects, object).is_some_and(self.has);
                }
                self.nulls += usize::from(name == Reference::Null);
                name.to_string().escape_debug().to_string()
            }
            other => match Value::from(other) {
                Value::Text(text) => format!("{text:?}"),
                value => value.to_string(),
            },
        }
    }
}
