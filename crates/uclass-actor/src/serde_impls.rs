//! Serde's traits for [`Transform`].

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Transform;

/// As a struct of its three parts.
impl Serialize for Transform {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Transform { location, rotation, scale } = *self;
        Parts { location, rotation, scale }.serialize(serializer)
    }
}

/// A part that is left out is that of [`Transform::IDENTITY`].
impl<'de> Deserialize<'de> for Transform {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Transform, D::Error> {
        let Parts { location, rotation, scale } = Parts::deserialize(input)?;
        Ok(Transform { location, rotation, scale })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Transform", default, deny_unknown_fields)]
struct Parts {
    location: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl Default for Parts {
    fn default() -> Self {
        let Transform { location, rotation, scale } = Transform::IDENTITY;
        Parts { location, rotation, scale }
    }
}
