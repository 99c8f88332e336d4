use super::*;

/// What `Link=text` becomes in the component `Part` of the actor `A`.
fn link(name: &str, text: &str) -> String {
    let import = import(&format!(
        r#"Begin Map Name=/Game/M
           Begin Actor Class=Door Name=A
              Begin Object Class=Mesh Name="Part"
                 {name}={text}
              End Object
              Begin Object Class=/Script/Engine.Mesh Name="Main Hinge"
              End Object
           End Actor
           Begin Actor Class=Door Name=B-2
              Begin Object Class=Mesh Name="Knob"
              End Object
           End Actor
           End Map"#
    ));
    show(&entry(&import, "A/Part").values[name])
}

#[test]
fn every_spelling_of_a_reference_finds_its_object() {
    for (text, path) in [
        (r#""Main Hinge""#, "A/Main Hinge"),
        ("Main Hinge", "A/Main Hinge"),
        ("Mesh'main hinge'", "A/Main Hinge"),
        (r#"Mesh'"Main Hinge"'"#, "A/Main Hinge"),
        (r#""/Script/Engine.Mesh'Main Hinge'""#, "A/Main Hinge"),
        (r#""/Script/Engine.Mesh'"Main Hinge"'""#, "A/Main Hinge"),
        (r#""Mesh'B-2.Knob'""#, "B-2/Knob"),
        ("Knob", "B-2/Knob"),
        ("Door'MyLevel.B-2'", "B-2"),
        (r#""Door'/Game/M.M:PersistentLevel.B-2'""#, "B-2"),
        (r#"Mesh'"/Game/M.M:PersistentLevel.B-2.Knob"'"#, "B-2/Knob"),
    ] {
        assert_eq!(link("Link", text), format!("@{path}"), "{text}");
    }
    assert_eq!(link("Link", "(To=(Door'MyLevel.A'))"), "{To:[@A]}");
}

#[test]
fn what_is_outside_the_file_stays_text() {
    for text in [
        "Mesh'/Game/Knob.Knob'",
        "Door'/Game/Other.Other:PersistentLevel.B-2'",
        "Model'MyLevel.B-2'",
        "Door'MyLevel.Gone'",
    ] {
        assert_eq!(link("Link", text), format!("<{text}>"));
    }
}

#[test]
fn a_label_is_no_reference() {
    assert_eq!(link("ActorLabel", r#""Main Hinge""#), "<Main Hinge>");
    assert_eq!(link("Greeting", r#""B-2""#), "<B-2>");
}

#[test]
fn export_paths_tell_which_full_paths_lead_into_the_file() {
    let import = import(
        r#"Begin Object Class=Graph Name="G" ExportPath="Graph'/Game/G.G'"
              Begin Object Class=Node Name="N"
              End Object
              Own="Node'/Game/G.G:N'"
              Other="Node'/Game/H.G:N'"
           End Object"#,
    );
    assert!(values(&import, "G").ends_with("Other=<Node'/Game/H.G:N'> Own=@G/N"));
}
