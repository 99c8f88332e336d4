//! Spells a TOML text in a random mix of all the styles that TOML has.

use toml::{Table, Value};

use crate::random_documents::Random;

pub struct Restyler<'a> {
    random: &'a mut Random,
    comments: usize,
}

type Path = Vec<String>;

/// Says the same as `text`, with numbered comments.
pub fn restyle(text: &str, random: &mut Random) -> String {
    let mut restyler = Restyler { random, comments: 0 };
    let text = restyler.section(&[], &text.parse().unwrap(), "# top\n".into());
    let text = if random.one_in(3) { text.replace('\n', "\r\n") } else { text };
    let text = if random.one_in(5) { text.trim_end() } else { &text };
    format!("{}{text}", if random.one_in(5) { "\u{feff}" } else { "" })
}

impl Restyler<'_> {
    /// The end of a line, and what stands before the next.
    fn end(&mut self) -> String {
        self.comments += 1;
        let comment = format!("# c{}, [x]", self.comments);
        match self.random.below(10) {
            0 => format!("  {comment}\n"),
            1 => format!("\n{comment}\n"),
            2 => format!("\n\n {comment}\n\n"),
            3 => format!("\n{comment}\n\n"),
            4 => "\n\n".into(),
            _ => "\n".into(),
        }
    }

    fn key(&mut self, path: &[String]) -> String {
        let dot = if self.random.one_in(9) { " . " } else { "." };
        let keys = path.iter().map(|key| {
            let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric());
            if is_bare && !self.random.one_in(9) { key.clone() } else { quoted(key) }
        });
        keys.collect::<Vec<_>>().join(dot)
    }

    /// Mixes the groups, but keeps the order within each and the order in which they start.
    fn interleave<T>(&mut self, groups: Vec<Vec<T>>) -> Vec<T> {
        let (mut all, mut late) = (Vec::new(), Vec::new());
        for mut group in groups {
            if group.len() > 1 && self.random.one_in(5) {
                late.extend(group.split_off(1 + self.random.below(group.len() - 1)));
            }
            all.extend(group);
        }
        all.extend(late);
        all
    }

    fn section(&mut self, path: &[String], table: &Table, header: String) -> String {
        self.sections(path, table, header, true).concat()
    }

    fn sections(
        &mut self,
        path: &[String],
        table: &Table,
        header: String,
        is_fixed: bool,
    ) -> Vec<String> {
        let (lines, mut sections) = self.split(path, &[], table);
        let is_bare = lines.is_empty() && !sections.is_empty();
        let own = header + &lines.concat();
        match self.random.below(3) {
            0 if is_bare && !is_fixed => {}
            1 if is_bare && !is_fixed => sections.push(own),
            _ => sections.insert(0, own),
        }
        sections
    }

    /// The lines and the sections of the table `prefix` in the section `path`.
    fn split(
        &mut self,
        path: &[String],
        prefix: &[String],
        table: &Table,
    ) -> (Vec<String>, Vec<String>) {
        let (mut lines, mut sections) = (Vec::new(), Vec::new());
        for (key, value) in table {
            let dotted: Path = [prefix, std::slice::from_ref(key)].concat();
            let whole: Path = [path, &dotted].concat();
            // Once a table has a header, a table on a line would come before it.
            let style = if sections.is_empty() { self.random.below(3) } else { 0 };
            match value {
                Value::Table(inner) if style == 0 => {
                    let header = format!("[{}]{}", self.key(&whole), self.end());
                    sections.push(self.sections(&whole, inner, header, false));
                }
                Value::Table(inner) if style == 1 && !inner.is_empty() => {
                    let (more_lines, more_sections) = self.split(path, &dotted, inner);
                    if more_lines.is_empty() || !more_sections.is_empty() {
                        sections.push(more_sections);
                    }
                    lines.push(more_lines);
                }
                Value::Array(list)
                    if style == 0 && !list.is_empty() && list.iter().all(Value::is_table) =>
                {
                    let elements = list.iter().flat_map(Value::as_table).map(|element| {
                        let header = format!("[[{}]]{}", self.key(&whole), self.end());
                        self.section(&whole, element, header)
                    });
                    sections.push(elements.collect());
                }
                _ => lines.push(vec![self.pair(&dotted, value) + &self.end()]),
            }
        }
        (self.interleave(lines), self.interleave(sections))
    }

    fn pair(&mut self, path: &[String], value: &Value) -> String {
        format!("{}{}{}", self.key(path), [" = ", "="][self.random.below(2)], self.value(value))
    }

    fn pairs(&mut self, prefix: &[String], table: &Table) -> Vec<String> {
        let groups = table.iter().map(|(key, value)| {
            let path = [prefix, std::slice::from_ref(key)].concat();
            match value {
                Value::Table(it) if !it.is_empty() && self.random.one_in(2) => {
                    self.pairs(&path, it)
                }
                _ => vec![self.pair(&path, value)],
            }
        });
        let groups = groups.collect();
        self.interleave(groups)
    }

    fn value(&mut self, value: &Value) -> String {
        let (open, items, close) = match value {
            Value::Table(table) => ("{", self.pairs(&[], table), "}"),
            Value::Array(list) => ("[", list.iter().map(|it| self.value(it)).collect(), "]"),
            Value::String(text) => return quoted(text),
            Value::Integer(int) if *int >= 0 && self.random.one_in(3) => {
                return format!("{int:#x}");
            }
            Value::Float(float) if float.is_finite() => return format!("{float:e}"),
            Value::Float(float) => return uclass_asset::Data::Float(*float).to_string(),
            other => return other.to_string(),
        };
        let is_tall = self.random.one_in(3);
        let gap = |it: &mut Self| match it.random.below(4) {
            1.. if is_tall => it.end(),
            0 => String::new(),
            _ => " ".to_owned(),
        };
        let mut text = open.to_owned() + &gap(self);
        for (at, item) in items.iter().enumerate() {
            text += item;
            if at + 1 < items.len() || self.random.one_in(3) {
                text += &if self.random.one_in(9) { gap(self) + "," } else { ",".into() };
            }
            text += &gap(self);
        }
        text + close
    }
}

fn quoted(text: &str) -> String {
    let plain = |c: char| !c.is_control() && c != '"' && c != '\\';
    let spelt =
        text.chars().map(|c| if plain(c) { c.into() } else { format!("\\u{:04x}", c as u32) });
    format!("\"{}\"", spelt.collect::<String>())
}
