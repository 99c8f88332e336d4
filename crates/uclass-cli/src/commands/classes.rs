//! `uclass classes`

use std::collections::HashMap;
use std::path::PathBuf;

use uclass::{Class, ClassInfo, Error, Objects, PropertyFlags};

use crate::output::{ASIDE, CLASS, NAME};
use crate::shown::{shortened, shown};
use crate::{Failure, Output, Stores};

const MOST_VALUE_CHARS: usize = 80;

/// List the registered classes, or describe one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass classes
  uclass classes SceneComponent
  uclass classes Sniper --load units.toml")]
pub(crate) struct Classes {
    /// The class whose properties, defaults and functions to show
    class: Option<String>,
    /// A file whose classes to include
    #[arg(long, value_name = "FILE")]
    load: Vec<PathBuf>,
}

impl Classes {
    pub(super) fn run(self, stores: &Stores<'_>, output: &Output) -> Result<(), Failure> {
        let mut objects = stores.with_files(&self.load)?;
        match self.class {
            Some(name) => describe(&mut objects, &name, output),
            None => {
                list(&objects, output);
                Ok(())
            }
        }
    }
}

fn list(objects: &Objects, output: &Output) {
    let mut subclasses = HashMap::<Option<Class>, Vec<&ClassInfo>>::new();
    objects.classes().for_each(|class| subclasses.entry(class.parent()).or_default().push(class));
    let mut below = |parent, depth| {
        subclasses.remove(&parent).into_iter().flatten().rev().map(move |class| (class, depth))
    };
    let mut pending: Vec<_> = below(None, 0).collect();
    while let Some((class, depth)) = pending.pop() {
        output.line(format_args!("{}{}", "  ".repeat(depth), heading(class)));
        pending.extend(below(Some(class.class()), depth + 1));
    }
}

fn heading(class: &ClassInfo) -> String {
    let notes = [(class.is_abstract(), " (abstract)"), (!class.is_native(), " (defined in data)")];
    let notes = notes.into_iter().filter(|(applies, _)| *applies);
    let notes: String = notes.map(|(_, note)| format!("{ASIDE}{note}{ASIDE:#}")).collect();
    format!("{CLASS}{}{CLASS:#}{notes}", shown(class.qualified_name()))
}

fn describe(objects: &mut Objects, name: &str, output: &Output) -> Result<(), Failure> {
    let class = objects.find_class(name).map_err(|error| match error {
        // The store's own advice is for Rust code.
        Error::UnknownClass { nearest, .. } => {
            let nearest =
                nearest.map(|nearest| format!(" (the nearest is `{nearest}`)")).unwrap_or_default();
            Failure::new(format_args!(
                "there is no class `{name}`{nearest}; if a file defines it, add `--load FILE`, \
                 and if it is a Rust class, use a binary that has it"
            ))
        }
        other => other.into(),
    })?;
    let defaults = objects.cdo_of(class)?;
    let class = objects.class_info(class).expect("the store has just found it");
    let base = class.parent().map(|base| format!(": {}", shown(base))).unwrap_or_default();
    output.line(format_args!("{}{base}", heading(class)));
    if let Some(summary) = class.doc().lines().next() {
        output.line(format_args!("{ASIDE}{}{ASIDE:#}", shown(summary)));
    }
    for property in class.property_link() {
        let (name, ty) = (property.name(), property.ty().name());
        // Reflection finds a property that a subclass hides by its class's name.
        let path = match class.property(name).map(|property| property.declared_by())
            == Some(property.declared_by())
        {
            true => name.to_owned(),
            false => {
                let base = objects.class_info(property.declared_by()).map_or("", ClassInfo::name);
                format!("{base}.{name}")
            }
        };
        let default = match objects.get_value(defaults, path.as_str())? {
            uclass::Value::Ref(target) => {
                objects.path(target).map_or("null".into(), |path| format!("@{path}"))
            }
            value => shortened(value, MOST_VALUE_CHARS),
        };
        let flags = match property.flags() == PropertyFlags::default() {
            true => String::new(),
            false => format!("  {ASIDE}{}{ASIDE:#}", property.flags()),
        };
        output.line(format_args!(
            "  {NAME}{}{NAME:#}: {ty} = {}{flags}",
            shown(path),
            shown(default)
        ));
    }
    for function in class.functions() {
        let parameters = function.parameters().iter();
        let parameters: Vec<_> = parameters
            .map(|parameter| format!("{}: {}", parameter.name(), parameter.ty().name()))
            .collect();
        let result = match function.returns().is::<()>() {
            true => String::new(),
            false => format!(" -> {}", function.returns().name()),
        };
        output.line(format_args!(
            "  fn {NAME}{}{NAME:#}({}){result}",
            function.name(),
            parameters.join(", ")
        ));
    }
    Ok(())
}
