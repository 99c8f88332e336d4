//! The kinds of table that a page can ask for.

use anyhow::{Context, Result, bail, ensure};

use super::NOT_MEASURED;
use super::results::{Results, SUBJECT, rounded};
use super::targets::Target;

/// The other libraries. Any further contestant is a floor, or uclass itself at another job.
const PEERS: [&str; 5] = ["hecs", "bevy", "gc-arena", "replicon", "mlua"];
/// The suffixes of the workloads that repeat another at a different size, each with its number.
const SIZES: [(&str, &str); 4] =
    [("1k", "1,000"), ("10k", "10,000"), ("100k", "100,000"), ("1m", "1,000,000")];

/// The work, its workload, and the peer with its name in the results and in the table.
const HEADLINES: [(&str, &str, &str, &str); 8] = [
    ("Spawn a tree of five objects from a template", "spawn_tree", "bevy", "Bevy"),
    ("The same, beside references set by hand", "spawn_tree", "hecs", "hecs"),
    ("Spawn the README's knight into play, with its sword", "spawn_knight", "bevy", "Bevy"),
    ("Spawn an actor with four scene components into play", "spawn_actor", "bevy", "Bevy"),
    ("Tick an actor", "tick", "bevy", "Bevy"),
    ("Collect garbage among live objects", "gc_random", "gc-arena", "gc-arena"),
    ("Load 10,000 trees", "load", "bevy", "Bevy"),
    ("Replicate 10,000 actors, 1% of them changing", "net_few", "replicon", "bevy_replicon"),
];

type Rows = Vec<Vec<String>>;

pub(super) struct Tables<'a> {
    pub(super) results: &'a Results,
    pub(super) targets: &'a [Target],
}

impl Tables<'_> {
    /// `order` is a kind of table and its arguments.
    pub(super) fn build(&self, order: &str) -> Result<String> {
        let rows = match order.split_whitespace().collect::<Vec<_>>()[..] {
            ["headlines"] => self.headlines(),
            ["misses"] => self.misses(),
            ["losses"] => self.losses(),
            ["peers", ref workloads @ ..] => self.peers(workloads)?,
            ["scaling", ref workloads @ ..] => self.scaling(workloads)?,
            ["pairs", workload, ref pairs @ ..] => self.pairs(workload, pairs)?,
            _ => bail!("expected `headlines`, `misses`, `losses`, `peers`, `scaling` or `pairs`"),
        };
        let line = |cells: &Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rule = format!("|---|{}\n", "--:|".repeat(rows[0].len() - 1));
        Ok([line(&rows[0]), rule].into_iter().chain(rows[1..].iter().map(line)).collect())
    }

    /// The least and the greatest ratio of uclass to the contestant, over all sizes of the workload.
    fn range(&self, workload: &str, contestant: &str) -> Option<[f64; 2]> {
        let names = SIZES.iter().map(|(size, _)| format!("{workload}_{size}"));
        let names = names.chain([workload.to_owned()]);
        let ratios = names.filter_map(|name| self.results.ratio(&name, contestant));
        ratios.map(|ratio| [ratio; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    fn headlines(&self) -> Rows {
        let rows = HEADLINES.iter().map(|&(work, workload, peer, title)| {
            let range = self.range(workload, peer);
            let ratio = range.map(|range| format!("{} {title}", range_text(range)));
            row([work, ratio.as_deref().unwrap_or(NOT_MEASURED)])
        });
        [row(["Work", "Time, beside a peer"])].into_iter().chain(rows).collect()
    }

    fn misses(&self) -> Rows {
        let missed = self.targets.iter().filter(|target| !target.is_met(self.results));
        let mut rows = vec![row(["Workload", "Beside", "Target", "Result"])];
        rows.extend(missed.map(|target| {
            let (title, at_most) = (code(&target.workload), format!("{} ×", target.at_most));
            vec![title, target.contestant.clone(), at_most, target.result_text(self.results)]
        }));
        if rows.len() == 1 {
            rows.push(row(["None", "", "", ""]));
        }
        rows
    }

    /// Every workload in which a peer is ahead at some size.
    fn losses(&self) -> Rows {
        let is_size = |suffix| SIZES.iter().any(|&(size, _)| size == suffix);
        let mut rows = vec![row(["Workload", "Peer", "uclass to the peer"])];
        for peer in self.results.all().filter(|figure| PEERS.contains(&&*figure.contestant)) {
            if !peer.workload.rsplit_once('_').is_some_and(|(_, suffix)| is_size(suffix))
                && let Some(range) = self.range(&peer.workload, &peer.contestant)
                && range[1] > 1.0
            {
                rows.push(vec![code(&peer.workload), peer.contestant.clone(), range_text(range)]);
            }
        }
        rows
    }

    /// A row for each workload, with the ratio of uclass to each other contestant.
    fn peers(&self, workloads: &[&str]) -> Result<Rows> {
        let mut contestants = vec![SUBJECT];
        for figure in workloads.iter().flat_map(|workload| self.results.of(workload)) {
            if !contestants.contains(&figure.contestant.as_str()) {
                contestants.push(figure.contestant.as_str());
            }
        }
        let mut rows = vec![row(["Workload"].into_iter().chain(contestants.iter().copied()))];
        for &workload in workloads {
            // One that has a target is listed among the misses. Any other may be misspelt.
            if !self.targets.iter().any(|target| target.workload == workload) {
                self.results.get(workload, SUBJECT)?;
            }
            let cells = contestants.iter().map(|&name| {
                match (self.results.get(workload, name), self.results.ratio(workload, name)) {
                    (Ok(own), _) if name == SUBJECT => format!("**{}**", own.text()),
                    (Ok(other), Some(ratio)) => format!("{} ({})", other.text(), times(ratio)),
                    _ if name == SUBJECT => NOT_MEASURED.into(),
                    _ => String::new(),
                }
            });
            rows.push([code(workload)].into_iter().chain(cells).collect());
        }
        Ok(rows)
    }

    /// A row for each `workload:size/peer`, where the size is that of the workload with no suffix.
    fn scaling(&self, orders: &[&str]) -> Result<Rows> {
        let mut rows = vec![row(["Workload", "Beside"].into_iter().chain(SIZES.map(|own| own.1)))];
        for order in orders {
            let parts = order.split_once(':').and_then(|(a, b)| Some((a, b.split_once('/')?)));
            let (workload, (plain, peer)) = parts.context("expected `workload:size/peer`")?;
            ensure!(SIZES.iter().any(|&(size, _)| size == plain), "`{plain}` is no size");
            self.results.get(workload, peer)?;
            let cells = SIZES.iter().map(|&(size, _)| {
                let name =
                    if size == plain { workload.into() } else { format!("{workload}_{size}") };
                let found =
                    self.results.get(&name, SUBJECT).ok().zip(self.results.ratio(&name, peer));
                found
                    .map(|(own, ratio)| format!("{} ({})", own.text(), times(ratio)))
                    .unwrap_or_default()
            });
            rows.push([code(workload), peer.into()].into_iter().chain(cells).collect());
        }
        Ok(rows)
    }

    /// A row for each `first/second`, which are contestants of the workload.
    fn pairs(&self, workload: &str, pairs: &[&str]) -> Result<Rows> {
        let mut rows = vec![row(["Cases", "First", "Second", "Ratio"])];
        for pair in pairs {
            let Some((first, second)) = pair.split_once('/') else {
                bail!("`{pair}` is not a pair")
            };
            let title = format!("`{first}`, `{second}`");
            let first = self.results.get(workload, first)?;
            let second = self.results.get(workload, second)?;
            rows.push(vec![title, first.text(), second.text(), times(first.value / second.value)]);
        }
        Ok(rows)
    }
}

fn row<'a>(cells: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    cells.into_iter().map(String::from).collect()
}

fn code(name: &str) -> String {
    format!("`{name}`")
}

fn times(ratio: f64) -> String {
    format!("{} ×", rounded(ratio))
}

fn range_text([least, most]: [f64; 2]) -> String {
    match rounded(least) == rounded(most) {
        true => times(most),
        false => format!("{} to {}", rounded(least), times(most)),
    }
}
