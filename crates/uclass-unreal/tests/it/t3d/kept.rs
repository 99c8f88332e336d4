use super::*;

#[test]
fn a_value_without_a_property_keeps_its_structure_and_every_digit() {
    for (lines, kept) in [
        ("Lift Time=1.250000", "Lift Time=1.25"),
        ("Count=-3\nbOn=True\nMesh=None\nPaths=", "Count=-3 Mesh=None Paths=<> bOn=true"),
        ("Id=00000000000000000000000000000012", "Id=<00000000000000000000000000000012>"),
        ("Id=1234E567", "Id=<1234E567>"),
        ("Far=12345678901234567890.123456", "Far=<12345678901234567890.123456>"),
        (r#"Code="// a\n\"b\"""#, "Code=<// a\n\"b\">"),
        ("S=(A=(B=1,),C=(x,y),D[1]=(),E=)", "S={A:{B:1},C:[<x>,<y>],D[1]:{},E:<>}"),
        ("S=(A=1,A=2)", "S=<(A=1,A=2)>"),
        ("S=(A=b=c)", "S=<(A=b=c)>"),
        (r#"T=NSLOCTEXT("a", "b", "c")"#, r#"T=<NSLOCTEXT("a", "b", "c")>"#),
        ("OnHit=(A.Some Function)", "OnHit=[<A.Some Function>]"),
        ("L(1)=b\nL(0)=a", "L=[<a>,<b>]"),
        ("L(1)=a\nL(4000000000)=b", "L={1:<a>,4000000000:<b>}"),
        ("Speed (2)=1\nSpeed (cm/s)=2", "Speed (2)=1 Speed (cm/s)=2"),
        (
            "End Point=1\nBegin Play Delay=2\nEnd Actor=3",
            "Begin Play Delay=2 End Actor=3 End Point=1",
        ),
        ("root=1\nRoot=2", "Overruled lines=[<root=1>] Root=2"),
        ("root=1", "root (T3D)=1"),
        (
            "CustomProperties Pin (A=1,)\nCustomProperties LOD=0",
            "CustomProperties=[<Pin (A=1,)>,<LOD=0>]",
        ),
    ] {
        assert_eq!(values(&import(&actor("X", lines)), "A"), kept);
    }
}

#[test]
fn a_brush_is_data_of_its_actor() {
    let brush = [
        "Begin Brush Name=M",
        "Begin Polygon Link=0",
        "Vertex +01.0,-02.0",
        "End Polygon",
        "End Brush",
    ];
    let import = import(&actor("Engine.Brush", &brush.join("\n   ")));
    assert_eq!(values(&import, "A"), format!("Begin Brush=[<{}>]", brush.join(">,<")));
    assert!(entry(&import, "A").subobjects.is_empty());
}

#[test]
fn a_declaration_and_its_definition_are_one_object_with_all_their_attributes() {
    let import = import(
        r#"Begin Map Name=/Game/M
           Begin Level
           Begin Actor Class=/Game/My Props/B.B_C Name=Big-Box Archetype=B_C'/Game/A B.Default__B_C'
              Begin Object Class=Y Name="Second One"
              End Object
              Begin Object Class=Y Name=First
              End Object
              Begin Object Name="First"
              End Object
              begin object NAME="second one" ExportPath="Y'/Game/M.M:X Name=Z'"
                 Name="inner"
              END OBJECT
           End Actor
           End Level
           Begin Surface
           End Surface
           End Map"#,
    );
    let actor = entry(&import, "Big-Box");
    assert_eq!(actor.class.as_deref(), Some("/Game/My Props/B.B_C"));
    assert!(actor.subobjects.iter().map(|it| &it.name).eq(["Second One", "First"]));
    assert_eq!(values(&import, ""), "Begin Map={Name:</Game/M>}");
    assert_eq!(values(&import, "Big-Box"), "Begin Actor={Archetype:<B_C'/Game/A B.Default__B_C'>}");
    assert_eq!(
        values(&import, "Big-Box/Second One"),
        "Begin Object={ExportPath:<Y'/Game/M.M:X Name=Z'>} Name=<inner>"
    );
}

#[test]
fn an_object_without_a_usable_name_gets_one() {
    let headers = ["", "Name=Light_0", "Name=Default__Light", "Name=a/b"];
    let text = headers.map(|name| format!("Begin Actor Class=Engine.Light {name}\nEnd Actor\n"));
    let import = import(&text.concat());
    let names = entry(&import, "").subobjects.iter().map(|it| &it.name);
    assert!(names.eq(["Light_1", "Light_0", "Default-Light_0", "a_b_0"]));
    assert_eq!(values(&import, "a_b_0"), "Begin Actor={Name:<a/b>}");
}

#[test]
fn encodings_and_line_ends_give_the_same_document() {
    let text = actor("X", "Label=\"港 é\"");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &utf16] {
        let other = T3dImport::from_bytes(&mut Objects::new(), "b", bytes).unwrap();
        assert_eq!(other.document(), import(&text).document());
    }
}
