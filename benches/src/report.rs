//! Formats results, as a table or as JSON lines.

use crate::contest::Median;
use crate::workloads::Workload;

const SUBJECT: &str = "uclass";

/// The most that uclass may take beside that contestant.
fn target_of(workload: &str, contestant: &str) -> Option<f64> {
    include_str!("../targets.txt").lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next()? == workload && words.next()? == contestant)
            .then(|| words.next()?.parse().ok())?
    })
}

pub fn header() -> String {
    row(["workload", "contestant", "median", "ratio", "target", ""])
}

/// One row a contestant. A ratio stands in the row of its denominator.
pub fn table(workload: &Workload, medians: &[Median]) -> String {
    let value_of = |name| medians.iter().find(|median| median.contestant == name);
    let mut text = String::new();
    for (index, Median { contestant, value }) in medians.iter().enumerate() {
        let [mut ratio, mut target] = [String::new(), String::new()];
        let mut verdict = "";
        let pair = workload.pairs.iter().find(|(_, to)| to == contestant);
        if let Some(subject) = value_of(pair.map_or(SUBJECT, |&(of, _)| of))
            && subject.contestant != *contestant
        {
            let measured = subject.value / value;
            ratio = format!("{} = {measured:.3} x", subject.contestant);
            if let Some(limit) = target_of(workload.name, contestant) {
                target = format!("{limit} x");
                verdict = if measured <= limit { "met" } else { "MISSED" };
            }
        }
        let name = if index == 0 { workload.name } else { "" };
        let median = format!("{value:.2} {:<2}", workload.unit);
        text += "\n";
        text += &row([name, contestant, &median, &ratio, &target, verdict]);
    }
    text
}

fn row([workload, contestant, median, ratio, target, verdict]: [&str; 6]) -> String {
    format!("{workload:<22} {contestant:<12} {median:>12}  {ratio:>21}  {target:>6}  {verdict}")
        .trim_end()
        .to_owned()
}

pub fn json(workload: &Workload, medians: &[Median]) -> String {
    let line = |median: &Median| {
        serde_json::json!({
            "workload": workload.name,
            "contestant": median.contestant,
            "value": median.value,
            "unit": workload.unit,
        })
        .to_string()
    };
    medians.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workloads::find;

    const MEDIANS: [Median; 3] = [
        Median { contestant: "uclass", value: 100.0 },
        Median { contestant: "hecs", value: 100.0 },
        Median { contestant: "bevy", value: 2000.0 },
    ];

    #[test]
    fn the_table_judges_each_target() {
        let text = table(find("spawn_tree").unwrap(), &MEDIANS);
        let rows: Vec<_> =
            text.trim().lines().map(|row| row.split_whitespace().collect::<Vec<_>>()).collect();
        assert_eq!(rows[0].join(" "), "spawn_tree uclass 100.00 ns");
        assert_eq!(rows[1].join(" "), "hecs 100.00 ns uclass = 1.000 x 0.65 x MISSED");
        assert_eq!(rows[2].join(" "), "bevy 2000.00 ns uclass = 0.050 x 0.08 x met");
    }

    #[test]
    fn json_has_one_object_a_line() {
        let text = json(find("spawn_tree").unwrap(), &MEDIANS);
        assert_eq!(
            text.lines().nth(2),
            Some(r#"{"contestant":"bevy","unit":"ns","value":2000.0,"workload":"spawn_tree"}"#)
        );
    }
}
