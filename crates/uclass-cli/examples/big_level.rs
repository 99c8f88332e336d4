//! Writes a T3D level of about that many megabytes, to measure the import with.
//!
//! ```sh
//! cargo run --release -p uclass-cli --example big_level -- 50 > big.t3d
//! ```

use std::io::{self, BufWriter, Write};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let megabytes: usize = std::env::args().nth(1).ok_or("give the size in megabytes")?.parse()?;
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "Begin Map Name=/Game/Town\n   Begin Level")?;
    let mut written = 0;
    for text in (0..).map(actor) {
        out.write_all(text.as_bytes())?;
        written += text.len();
        if written / 1_000_000 >= megabytes {
            break;
        }
    }
    writeln!(out, "   End Level\nEnd Map")?;
    Ok(out.flush()?)
}

/// Each has two components and refers to another actor. Nine in ten are attached to the one before.
fn actor(number: usize) -> String {
    let parent = match number % 10 {
        0 => String::new(),
        _ => format!(" ParentActor=Lamp_{}", number - 1),
    };
    let (x, y, yaw, other) = (number % 300 * 250, number / 300 * 250, number % 180, number / 2);
    format!(
        r#"      Begin Actor Class=/Game/Lamp.Lamp_C Name=Lamp_{number} Archetype="/Game/Lamp.Lamp_C'/Game/Lamp.Default__Lamp_C'"{parent}
         Begin Object Class=/Script/Engine.StaticMeshComponent Name="Post"
         End Object
         Begin Object Class=/Script/Engine.PointLightComponent Name="Bulb"
         End Object
         Begin Object Name="Post"
            StaticMesh="/Script/Engine.StaticMesh'/Game/Post.Post'"
            RelativeLocation=(X={x}.000000,Y={y}.500000,Z=0.000000)
            RelativeRotation=(Pitch=0.000000,Yaw={yaw}.000000,Roll=0.000000)
         End Object
         Begin Object Name="Bulb"
            LightColor=(B=200,G=240,R=255,A=255)
            AttachParent="Post"
            RelativeLocation=(Z=320.000000)
         End Object
         Switch="/Game/Lamp.Lamp_C'/Game/Town.Town:PersistentLevel.Lamp_{other}'"
         RootComponent="Post"
         Tags(0)="Street"
         ActorLabel="Lamp {number}"
      End Actor
"#
    )
}
