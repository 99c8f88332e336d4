use uclass_unreal::{IniConfig, IniValue};

fn section_layers(bodies: &[&str]) -> IniConfig {
    let texts: Vec<_> = bodies.iter().map(|body| format!("[A]\n{body}")).collect();
    crate::layers(&texts.iter().map(String::as_str).collect::<Vec<_>>())
}

fn values(config: &IniConfig) -> impl Iterator<Item = IniValue<'_>> {
    config.section("A").unwrap().key("K").unwrap().values()
}

fn texts(bodies: &[&str]) -> String {
    values(&section_layers(bodies)).map(|value| value.text()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_plain_key_replaces_earlier_layers_and_builds_a_list_in_its_own() {
    assert_eq!(texts(&["K=a\n+K=b", "K=c"]), "c");
    assert_eq!(texts(&["K=a", "K=b\nK=b\n[B]\n[A]\nK=c"]), "b b c");
    assert_eq!(texts(&["K=a\nK=b", "+K=a\nK=c"]), "c");
    assert_eq!(texts(&["K=a\n.K=b\nK=c\n+K=d"]), "a c d");
}

#[test]
fn plus_appends_if_absent_and_dot_always() {
    assert_eq!(texts(&["K=a", "+K=a\n+K=b\n+K=b\n+K=B"]), "a b B");
    assert_eq!(texts(&["K=a", ".K=a\n.K=a"]), "a a a");
}

#[test]
fn minus_removes_one_entry_with_exactly_that_text() {
    assert_eq!(texts(&["K=a\nK=b\nK=a", "-K=a\n-K=absent"]), "b a");
    assert_eq!(texts(&["K=1.f", "-K=1.0"]), "1.f");
    assert_eq!(texts(&["K=a\nK=b", "-K=a\n+K=a"]), "b a");
}

#[test]
fn bang_clears_whatever_its_value() {
    assert_eq!(texts(&["K=a", "!K"]), "");
    assert_eq!(texts(&["K=a", "^K="]), "");
    assert_eq!(texts(&["K=a", "+K=b\n!K=ClearArray\n+K=a"]), "a");
}

#[test]
fn an_index_sets_one_element() {
    assert_eq!(texts(&["K[1]=b\nK[0]=a"]), "a b");
    assert_eq!(texts(&["K=a\nK=b\nK=c", "K[1]=x\n+K=b\n+K=x"]), "a x c b");
}

#[test]
fn an_index_can_leave_gaps() {
    let config = section_layers(&["K=a\nK[65535]=b\n+K=c\n-K=a"]);
    let placed: Vec<_> = values(&config).map(|value| (value.index(), value.text())).collect();
    assert_eq!(placed, [(65534, "b"), (65535, "c")]);
}

#[test]
fn each_value_knows_the_line_that_gave_it() {
    let config = section_layers(&["K=a\nK=b", "\n+K=a\nK[1]=c"]);
    let origins: Vec<_> = values(&config).map(|value| (value.file(), value.line())).collect();
    assert_eq!(origins, [("0.ini", 2), ("1.ini", 4)]);
}

#[test]
fn at_makes_an_addition_replace_the_entry_with_the_same_member() {
    let base = "@K=Id\nK=(Id=a,N=1)\n+K=(Id=b,N=1)";
    assert_eq!(
        texts(&[base, "+K=(N=2,id=\"a\")\n.K=(Id=c)\n+K=(N=3)"]),
        "(N=2,id=\"a\") (Id=b,N=1) (Id=c) (N=3)"
    );
    assert_eq!(texts(&[base, "K=(Id=z)\n+K=(Id=z,N=2)"]), "(Id=z,N=2)");
}

#[test]
fn star_does_so_in_the_sections_of_the_objects_of_a_class() {
    let lines = "+K=(Id=a,N=1)\n+K=(Id=a,N=2)";
    let objects = format!("[Phone Profile]\n{lines}\n[Phone Other]\n{lines}");
    let config = crate::layers(&["[/Script/Game.Profile]\n*K=Id", &objects]);
    assert_eq!(
        crate::listing(&config)[1..],
        ["[Phone Profile]", "K=(Id=a,N=2)", "[Phone Other]", "K=(Id=a,N=1)", "K=(Id=a,N=2)"]
    );
}
