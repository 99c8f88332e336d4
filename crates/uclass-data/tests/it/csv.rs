use std::collections::HashMap;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_data::{DataExt, DataTable};

use crate::*;

fn read<R: Property>(content: impl Into<Vec<u8>>) -> Result<DataTable<R>, FileError> {
    let (mut objects, files) = store(&[]);
    files.insert("t.csv", content);
    objects.load_table("t.csv")
}

#[track_caller]
fn assert_csv_fault(content: &str, part: &str) {
    assert_fault(read::<Item>(content), part);
}

const PLAIN: &str = "row,label,price,weight,is_rare,tags,upgrade\n\
    Sword,\"Épée, \"\"fine\"\"\nand long\",1200,1.5,true,\"Damage.Fire, Status.Wet\",\n\
    Dagger,007,5,0.125,false,,Sword\n";

#[test]
fn every_way_to_save_a_sheet_gives_the_same_rows_in_order() {
    let sword = Item {
        label: "Épée, \"fine\"\nand long".into(),
        price: 1200,
        weight: 1.5,
        is_rare: true,
        tags: [FIRE, WET].into(),
        upgrade: RowRef::null(),
    };
    let upgrade = RowRef::new("Sword");
    let dagger = Item { label: "007".into(), price: 5, weight: 0.125, upgrade, ..Item::default() };
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(bytes))
    };
    let german = "sep=;\r\nItems, v2;;;;;;;;\r\n;;;;;;;;\r\nPrice;Name;Label;Weight;Is Rare;Tags;Upgrade;# Notes;\r\n\
        1.200;Sword;\"Épée, \"\"fine\"\"\r\nand long\";1,5;WAHR;Damage.Fire, Status.Wet;;nerf?;\r\n;;;;;;;;\r\n\
        # Cheap ones;;;;;;;;\r\n5,00;Dagger;007;12,5%;FALSCH;;Sword;;\r\n;;;;;;;;\r\n";
    let unreal =
        PLAIN.replace("row,", "---,").replace("true", "TRUE").replace(",1200", ",\"1,200\"");
    for content in [
        PLAIN.into(),
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into(),
        PLAIN.trim_end().into(),
        german.into(),
        unreal.into(),
        utf16(PLAIN, u16::to_be_bytes),
        utf16(&german.replace(';', "\t"), u16::to_le_bytes),
    ] {
        let table = read::<Item>(content).unwrap();
        assert_eq!(table.rows(), [sword.clone(), dagger.clone()]);
        assert_eq!(
            Vec::from_iter(table.iter().map(|(row, _)| row.to_string())),
            ["Sword", "Dagger"]
        );
    }
}

#[test]
fn text_stays_text() {
    for text in
        ["007", "TRUE", "1,5", " padded ", "[1]", "=A1", "None", "1e5", "# 1", "12\" gun", "a;b"]
    {
        let table =
            read::<Item>(format!("row,label\n010,\"{}\"", text.replace('"', "\"\""))).unwrap();
        assert_eq!(table["010"].label, text);
    }
    assert_eq!(read::<Item>("row, label, price\nA, Big axe, 3").unwrap()["A"].label, "Big axe");
}

#[test]
fn a_number_is_read_by_its_own_signs_or_by_those_of_the_others() {
    for (cells, weight) in [
        (";1 234,5", 1234.5),
        (";1'234.5", 1234.5),
        (";1,23,456.5", 123_456.5),
        (";\u{2212}1,5E+03", -1500.0),
        (";.5", 0.5),
        (";0,333333333333333", 1.0 / 3.0),
        (";1.250\nB;0,5", 1250.0),
        (";1.250\nB;0.5", 1.25),
    ] {
        assert_eq!(read::<Item>(format!("row;weight\nA{cells}")).unwrap()["A"].weight, weight);
    }
    assert_eq!(read::<Item>("row,weight\nA,1.250").unwrap()["A"].weight, 1.25);
}

#[test]
fn what_is_ambiguous_or_wrong_is_named_by_row_and_column() {
    for (content, fault) in [
        ("row;weight\nA;1.250", "t.csv:2:3: row 2, column B (`weight`): `1.250` may have decimals"),
        ("row;weight\nA;1,250\nB;0.5\nC;0,5", "`1,250` may have decimals"),
        ("row,price\nA,1.000", "`1.000` may have decimals"),
        ("row,price\nA,1.23457E+11", "may have lost digits"),
        ("row,price\nA,-1", "expected a whole number from 0 to 4294967295, found `-1`"),
        ("row,price\nA,2.5", "expected a whole number"),
        ("row,weight\nA,1e99", "`1e99` is too large"),
        ("row,weight\nA,01.02.2024", "expected a number, found `01.02.2024`"),
        ("row,weight\nA,1,5", "t.csv:2:5: row 2, column C: the column has no heading"),
        (
            "row,label,is_rare\r\n\r\nA,\"x\r\ny\",ja",
            "t.csv:4:4: row 3, column C (`is_rare`): expected `TRUE`",
        ),
        (
            "row,label\rA,x\rA,y",
            "t.csv:3:1: row 3, column A (`row`): an earlier row in `t.csv` is called `A`",
        ),
        ("row,label\n,x", "row 2, column A (`row`): the row has no name"),
        (
            "row,label\nA,\"open\nB,x\n",
            "t.csv:2:3: row 2, column B (`label`): the cell starts with a quote",
        ),
        ("row,label\nA,\"Big\" axe\nB,é", "the cell starts with a quote"),
        (
            "row,prise\nA,1",
            "t.csv:1:5: row 1, column B: `Item` has no member `prise`; did you mean `price`?",
        ),
        ("row,price,Price\nA,1,2", "column C: column B sets `price` already"),
        ("row,price\nA,1\nTotal,1", "row 3, column A (`row`): this may be a row of sums"),
        ("row,price (gold)\nA,1", "has no member `price (gold)`"),
        ("label,price\nA,1", "t.csv: no column has the names of the rows"),
        ("", "t.csv: no column has the names of the rows"),
        (
            "row,tags\nA,Damage.Frie",
            "column B (`tags`): there is no tag `Damage.Frie`; did you mean",
        ),
    ] {
        assert_csv_fault(content, fault);
    }
    assert_fault(
        read::<Item>(b"row,label\nA,\xc9p\xe9e"),
        "t.csv:2:3: the file is not valid UTF-8 here; save it as UTF-8, which a spreadsheet calls \"CSV UTF-8\"",
    );
    assert_eq!(faults(read::<Item>("row,prise,price,upgrade\nA,,x,\nB,,y,C")).len(), 4);
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
enum Effect {
    #[default]
    Nothing,
    KnockBack,
    Burning(f32),
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Loot {
    name: String,
    count: u8,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Meters(f32);

#[derive(Property, Clone, Debug, PartialEq)]
struct Monster {
    name: String,
    #[uproperty(alias = "hp")]
    health: u64,
    reach: Option<Meters>,
    effects: Vec<Effect>,
    offset: [f32; 3],
    span: (u8, String),
    best: Loot,
    loot: Vec<Loot>,
    resists: HashMap<Tag, f64>,
    hunts: TagQuery,
    class: Class,
    lair: Soft,
}

impl Default for Monster {
    fn default() -> Self {
        Monster {
            name: String::new(),
            health: 10,
            reach: None,
            effects: Vec::new(),
            offset: [0.0, 0.0, 9.0],
            span: Default::default(),
            best: Loot { name: "Bone".into(), count: 1 },
            loot: Vec::new(),
            resists: HashMap::new(),
            hunts: TagQuery::default(),
            class: Class::null(),
            lair: Soft::null(),
        }
    }
}

#[test]
fn a_value_of_any_type_fits_in_one_cell_or_in_a_column_for_each_part() {
    let rat = Monster {
        name: "Rat".into(),
        health: u64::MAX,
        reach: Some(Meters(0.5)),
        effects: vec![Effect::KnockBack, Effect::Burning(2.0)],
        offset: [1.5, 2.0, 9.0],
        span: (3, "wide".into()),
        best: Loot { name: "Bone".into(), count: 4 },
        loot: vec![Loot { name: "Tail".into(), count: 2 }],
        resists: [(FIRE, 0.25)].into(),
        hunts: FIRE & !WET,
        class: Class::of::<Hero>(),
        lair: Soft::new("cave.toml#Nest"),
    };
    let whole = "name|hp|reach|effects|offset|span|best|loot|resists|hunts|class|lair\n\
        Rat|18446744073709551615|0,5|['KnockBack', { Burning = 2 }]|1,5; 2|3, wide|{ count = 4 }|\
        [{ name = 'Tail', count = 2 }]|{ 'Damage.Fire' = 0.25 }|Damage.Fire & !Status.Wet|Hero|cave.toml#Nest\nBat";
    let parts = "name,health,reach,effects[1],effects[0],offset.x,offset.y,span.0,span.1,best.count,\
        loot[0].name,loot[0].count,loot[1].name,resists.Damage.Fire,resists[Status.Wet],hunts,class,lair\n\
        Rat,18446744073709551615,0.5,{ Burning = 2 },knock back,1.5,2,3,wide,4,Tail,2,,25%,,\
        Damage.Fire & !Status.Wet,Hero,cave.toml#Nest\nBat,,,,";
    for content in [whole, parts] {
        let bat = Monster { name: "Bat".into(), ..Monster::default() };
        assert_eq!(read::<Monster>(content).unwrap().rows(), [rat.clone(), bat]);
    }
}

#[test]
fn a_fault_inside_a_value_finds_its_column() {
    for (content, fault) in [
        ("row,loot[1].count\nA,1", "`loot[0]` comes before it, and has no value"),
        ("row,best,best.count\nA,,1", "column B sets `best` already"),
        ("row,offset[3]\nA,1", "`[f32; 3]` has no element `3`"),
        (
            "row,best\nA,{ cuont = 1 }",
            "(`best`): `Loot` has no member `cuont`; did you mean `count`?",
        ),
        ("row,best\nA,Bone", "expected a `Loot` as TOML"),
        (
            "row,effects[0],effects[1]\nA,Nothing,Nothin",
            "column C (`effects[1]`): `Effect` has no variant",
        ),
        ("row;offset\nA;1,5", "may be a decimal sign"),
        ("row,resists.Damage.Frie\nA,1", "did you mean `Damage.Fire`?"),
    ] {
        assert_fault(read::<Monster>(content), fault);
    }
}

#[test]
fn the_names_fill_their_member_only_if_no_other_column_does() {
    assert_eq!(read::<Loot>("Name,name\nRat,Giant rat").unwrap()["Rat"].name, "Giant rat");
    assert_eq!(read::<Loot>("name,id\nGiant rat,Rat").unwrap()["Rat"].name, "Giant rat");
    assert!(read::<Loot>("name,count\n").unwrap().is_empty());
}

#[test]
fn a_column_like_no_member_is_an_error_while_a_member_has_no_column() {
    #[derive(Property, Clone, Debug, Default)]
    struct Chest {
        best: Loot,
    }

    let fault =
        "t.csv:1:6: row 1, column B: `Loot` has no member `pieces`, and no column sets `count`";
    assert_fault(read::<Loot>("name,pieces\nA,3"), fault);
    assert_fault(read::<Chest>("row,best.name,pieces\nA,B,3"), "no column sets `best.count`;");
    assert_eq!(read::<Loot>("name,# pieces\nA,3").unwrap()["A"].count, 0);
}

#[test]
fn a_column_like_no_member_is_passed_over_with_a_warning_once_each_has_its_own() {
    let (mut objects, _) = store(&[("t.csv", "```csv\nname,Remarks,count\nA,cheap,3\n```")]);
    objects.add_table::<Loot>("t.csv");
    let warnings = listed(&objects.load_data().unwrap());
    assert!(matches!(&warnings[..], [only] if only.contains("column B: `Loot` has no member")));
    assert_eq!(objects.table::<Loot>().unwrap().rows(), [Loot { name: "A".into(), count: 3 }]);
}

#[test]
fn a_duration_takes_a_decimal_comma() {
    #[derive(Property, Clone, Debug, Default)]
    struct Spell {
        lasts: Duration,
    }

    let table = read::<Spell>("row;lasts\nA;1,5\nB;1,250\nC;250ms").unwrap();
    let millis = Vec::from_iter(table.rows().iter().map(|spell| spell.lasts.as_millis()));
    assert_eq!(millis, [1500, 1250, 250]);
    assert_fault(read::<Spell>("row;lasts\nA;1,250"), "`1,250` may have decimals");
}

#[test]
fn several_tags_in_the_place_of_one_are_told_apart_from_a_misspelling() {
    for cell in ["Damage.Fire Status.Wet", "Damage.Fire | Status.Wet"] {
        assert_csv_fault(&format!("row,tags\nA,{cell}"), "part tags with `,`");
    }
    #[derive(Property, Clone, Debug, Default)]
    struct Blow {
        deals: Tag,
    }
    assert_fault(read::<Blow>("row;deals\nA;Damage.Fire, Status.Wet"), "this takes one tag");
    assert_fault(read::<Blow>("row;deals\nA;Damage Fire"), "did you mean `Damage.Fire`?");
}

/// Text out of the signs that mean something to the reader.
fn scraps() -> impl Strategy<Value = String> {
    let scraps =
        "\"|\"|,|;|\t|\r|\n|\n| |é|\u{feff}|1|000|.|-|%|e|[|]|{|}|=|#|A|name|loot|offset|0";
    let scrap = prop::sample::select(Vec::from_iter(scraps.split('|')));
    prop::collection::vec(scrap, 0..24).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_loads_or_has_a_message(above in scraps(), heading in scraps(), below in scraps()) {
        for text in [format!("{above}\nname,reach,offset,loot\n{below}"), format!("row;{heading}\n{below}")] {
            match read::<Monster>(text) {
                Ok(table) => prop_assert!(table.iter().all(|(row, _)| table.get(row.name()).is_some())),
                Err(error) => prop_assert!(error.to_string().starts_with("error: ")),
            }
        }
    }

    #[test]
    fn any_text_in_quotes_comes_back(label in scraps(), delimiter in prop::sample::select(&[',', ';', '\t'][..])) {
        let text = format!("row{delimiter}label\r\nA{delimiter}\"{}\"\r\n", label.replace('"', "\"\""));
        prop_assert_eq!(&read::<Item>(text).unwrap()["A"].label, &label.replace("\r\n", "\n"));
    }
}
