//! The kinds of table that the page can ask for.

use anyhow::{Result, bail};

use super::results::{Figure, Results, SUBJECT, rounded};

/// The other libraries. Any further contestant is a floor, or uclass itself at another job.
const PEERS: [&str; 5] = ["hecs", "bevy", "gc-arena", "replicon", "mlua"];
/// The suffixes of the scaled workloads, each with its number of objects.
const SIZES: [(&str, &str); 3] = [("_10k", "10,000"), ("_100k", "100,000"), ("_1m", "1,000,000")];

type Rows = Vec<Vec<String>>;

/// `order` is a kind of table and its arguments.
pub(super) fn build(order: &str, results: &Results) -> Result<String> {
    let rows = match order.split_whitespace().collect::<Vec<_>>()[..] {
        ["peers", ref workloads @ ..] => peers(results, workloads)?,
        ["scaling", ref workloads @ ..] => scaling(results, workloads)?,
        ["pairs", workload, ref pairs @ ..] => pairs_of(results, workload, pairs)?,
        ["losses"] => losses(results),
        _ => bail!("expected `peers`, `scaling`, `pairs` or `losses`"),
    };
    let line = |cells: &Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = format!("|---|{}\n", "--:|".repeat(rows[0].len() - 1));
    Ok([line(&rows[0]), rule].into_iter().chain(rows[1..].iter().map(line)).collect())
}

fn row<'a>(cells: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    cells.into_iter().map(String::from).collect()
}

fn ratio(of: &Figure, to: &Figure) -> String {
    format!("{} ×", rounded(of.value / to.value))
}

/// A row for each workload, with the ratio of uclass to each other contestant.
fn peers(results: &Results, workloads: &[&str]) -> Result<Rows> {
    let mut contestants = Vec::new();
    for figure in workloads.iter().flat_map(|workload| results.of(workload)) {
        if !contestants.contains(&figure.contestant.as_str()) {
            contestants.push(figure.contestant.as_str());
        }
    }
    let mut rows = vec![row(["Workload"].into_iter().chain(contestants.iter().copied()))];
    for workload in workloads {
        let subject = results.get(workload, SUBJECT)?;
        let cells = contestants.iter().map(|&name| match results.get(workload, name) {
            Ok(_) if name == SUBJECT => format!("**{}**", subject.text()),
            Ok(other) => format!("{} ({})", other.text(), ratio(subject, other)),
            Err(_) => String::new(),
        });
        rows.push([format!("`{workload}`")].into_iter().chain(cells).collect());
    }
    Ok(rows)
}

/// A row for each contestant of each workload, and a column for each size.
fn scaling(results: &Results, workloads: &[&str]) -> Result<Rows> {
    let mut rows = vec![row(["Workload", "Contestant"].into_iter().chain(SIZES.map(|it| it.1)))];
    for workload in workloads {
        let names = SIZES.map(|(suffix, _)| format!("{workload}{suffix}"));
        results.get(&names[0], SUBJECT)?;
        for Figure { contestant, .. } in results.of(&names[0]) {
            let title = if contestant == SUBJECT { format!("`{workload}`") } else { String::new() };
            let mut cells = vec![title, contestant.clone()];
            for name in &names {
                cells.push(results.get(name, contestant)?.text());
            }
            rows.push(cells);
        }
    }
    Ok(rows)
}

/// A row for each `first/second`, which are contestants of the workload.
fn pairs_of(results: &Results, workload: &str, pairs: &[&str]) -> Result<Rows> {
    let mut rows = vec![row(["Cases", "First", "Second", "Ratio"])];
    for pair in pairs {
        let Some((first, second)) = pair.split_once('/') else { bail!("`{pair}` is not a pair") };
        let title = format!("`{first}`, `{second}`");
        let (first, second) = (results.get(workload, first)?, results.get(workload, second)?);
        rows.push(vec![title, first.text(), second.text(), ratio(first, second)]);
    }
    Ok(rows)
}

/// Every result in which a peer is ahead.
fn losses(results: &Results) -> Rows {
    let mut rows = vec![row(["Workload", "Peer", "uclass to the peer"])];
    for peer in results.all().filter(|it| PEERS.contains(&it.contestant.as_str())) {
        if let Ok(subject) = results.get(&peer.workload, SUBJECT)
            && subject.value > peer.value
        {
            let title = format!("`{}`", peer.workload);
            rows.push(vec![title, peer.contestant.clone(), ratio(subject, peer)]);
        }
    }
    rows
}
