//! Telling the files whose objects are not loaded for the sake of a reference: see `Load::apart`.

use uclass_core::{Class, Objects};

use super::gather::ParsedFile;
use super::options::Request;
use super::resolver::split_template_path;
use crate::absent::Absent;
use crate::document::qualified;
use crate::limits::MAX_OBJECT_DEPTH;
use crate::registry::Registry;

/// Marks those files, and drops the ones that have nothing else. The requested file is the last.
pub(super) fn set_apart(objects: &mut Objects, request: &Request, files: &mut Vec<ParsedFile>) {
    let Some(last) = files.len().checked_sub(1) else { return };
    for at in (0..last).filter(|_| request.leaves_files_apart()) {
        let (file, lineage) = (&files[at], Lineage { objects, files });
        let is_alike = request.apart.is_some_and(|apart| match file.root_class() {
            Some(class) => lineage.class_is(class, request.making.root_class, 0),
            None => {
                file.packed.children(0).any(|node| lineage.entry_is(file, node, apart.members, 0))
            }
        });
        if is_alike || file.is_apart || Absent::is_apart(objects, &file.path) {
            Absent::keep_apart(objects, &file.path, file.is_only_objects());
            files[at].is_apart = true;
        }
    }
    let requested = files.remove(last);
    if request.apart.is_some() || Absent::is_apart(objects, &requested.path) {
        Absent::keep_apart(objects, &requested.path, requested.is_only_objects());
    }
    files.retain(|file| !file.is_idle());
    files.push(requested);
}

/// Tells what entries derive from, before their files' classes and templates are defined. `depth` ends a
/// circle, which the load will report.
struct Lineage<'a> {
    objects: &'a Objects,
    files: &'a [ParsedFile],
}

impl Lineage<'_> {
    fn class_is(&self, name: &str, base: Class, depth: usize) -> bool {
        if let Some(class) =
            self.objects.find_class(name).ok().and_then(|class| class.info(self.objects))
        {
            return class.is_a(base);
        }
        let mut listed =
            self.files.iter().flat_map(|file| &file.packed.classes).map(|(class, _)| class);
        let class = listed.find(|class| qualified(&class.name) == qualified(name));
        depth < MAX_OBJECT_DEPTH
            && class.is_some_and(|class| self.class_is(&class.parent, base, depth + 1))
    }

    fn entry_is(&self, file: &ParsedFile, node: usize, base: Class, depth: usize) -> bool {
        let node = &file.packed.nodes[node];
        if let Some(class) = node.class {
            return self.class_is(file.packed.string(class), base, depth);
        }
        let Some(template) = node.details.as_ref().and_then(|details| details.template.as_ref())
        else {
            return false;
        };
        let name = split_template_path(&template.path).1;
        let listed = [file].into_iter().chain(self.files).find_map(|file| {
            file.packed
                .templates
                .iter()
                .find(|&&node| file.packed.name(node) == name)
                .map(|&node| (file, node))
        });
        match listed {
            Some((file, node)) => {
                depth < MAX_OBJECT_DEPTH && self.entry_is(file, node, base, depth + 1)
            }
            None => {
                let mut filed = Registry::of(self.objects)
                    .records()
                    .filter_map(|record| record.template(self.objects, name));
                filed
                    .next()
                    .and_then(|template| self.objects.class_info_of(template))
                    .is_some_and(|class| class.is_a(base))
            }
        }
    }
}
