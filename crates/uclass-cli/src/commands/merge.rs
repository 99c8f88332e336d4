//! `uclass merge`

use std::path::{Path, PathBuf};

use imara_diff::{Algorithm, Diff, InternedInput};
use uclass::tools::{Merged, merge, normalise_path};
use uclass::{FileSource, Folder};

use crate::Failure;
use crate::output::{ERROR, note};
use crate::shown::shown;

/// Merge two versions of a TOML file by object and property, as a merge driver for git
#[derive(clap::Args)]
#[command(after_help = "\
To have git use it for the files in `levels`:
  git config merge.uclass.driver 'uclass merge %O %A %B --name %P'
  echo 'levels/**/*.toml merge=uclass' >> .gitattributes

Exits with 1 if there are conflicts, which are marked in OURS, or if a file is malformed.")]
pub(crate) struct Merge {
    /// The version that both sides started from. It is empty if both have made the file
    base: PathBuf,
    /// Our version, which the result replaces
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// What messages call the file, in place of the names of git's temporary copies
    #[arg(long)]
    name: Option<String>,
}

impl Merge {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (base, ours, theirs) = (
            self.read(&self.base, "base")?,
            self.read(&self.ours, "ours")?,
            self.read(&self.theirs, "theirs")?,
        );
        let name = self.name.unwrap_or_else(|| self.ours.display().to_string());
        let merged = merge((&base.0, &base.1), (&ours.0, &ours.1), (&theirs.0, &theirs.1));
        let merged = merged.map_err(|error| {
            Failure::File(error).report();
            Failure::new(format_args!("nothing was merged: `{name}` has only our changes"))
        })?;

        let path = normalise_path(&self.ours.to_string_lossy());
        let written = Folder::default().write(&path, with_markers(&merged).as_bytes());
        written.map_err(|error| Failure::new(format_args!("cannot write `{name}`: {error}")))?;
        for conflict in &merged.conflicts {
            note(format_args!(
                "{ERROR}conflict{ERROR:#}: {}: {}",
                shown(&name),
                shown(conflict.message())
            ));
        }
        if merged.conflicts.is_empty() { Ok(()) } else { Err(Failure::Reported) }
    }

    /// What messages call one side's file, and its content.
    fn read(&self, path: &Path, side: &str) -> Result<(String, Vec<u8>), Failure> {
        let path = normalise_path(&path.to_string_lossy());
        let bytes = Folder::default().read(&path);
        let bytes =
            bytes.map_err(|error| Failure::new(format_args!("cannot read `{path}`: {error}")))?;
        Ok((self.name.as_ref().map_or(path, |name| format!("{name} ({side})")), bytes))
    }
}

/// Our text, with git's markers around each run of lines in which theirs differs.
fn with_markers(merged: &Merged) -> String {
    if merged.conflicts.is_empty() {
        return merged.ours.clone();
    }
    let is_crlf = merged.ours.split('\n').next().is_some_and(|line| line.ends_with('\r'));
    let newline = if is_crlf { "\r\n" } else { "\n" };
    let [ours, theirs] = [&merged.ours, &merged.theirs]
        .map(|text| format!("{}{newline}", text.strip_suffix(newline).unwrap_or(text)));
    let input = InternedInput::new(ours.as_str(), theirs.as_str());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);

    let [ours, theirs] = [&ours, &theirs].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let (mut marked, mut copied) = (String::new(), 0);
    for hunk in diff.hunks() {
        let [own, other] =
            [hunk.before, hunk.after].map(|lines| lines.start as usize..lines.end as usize);
        marked += &ours[copied..own.start].concat();
        copied = own.end;
        marked.extend(["<<<<<<< ours", newline, &ours[own].concat(), "=======", newline]);
        marked.extend([&theirs[other].concat(), ">>>>>>> theirs", newline]);
    }
    marked + &ours[copied..].concat()
}
