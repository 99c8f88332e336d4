//! The reliable messages of both sides.

use uclass_actor::Transform;

use crate::bytes::{Decoded, Put, Reader, malformed};
use crate::directory::NetId;
use crate::schema::Origin;
use crate::state::Tick;

/// The version of the wire format.
pub(crate) const PROTOCOL: u64 = 1;

/// What a client says.
pub(crate) enum ToServer<'a> {
    Hello {
        protocol: u64,
        version: &'a str,
        manifest: u64,
    },
    /// It has compared the server's manifest with its own classes.
    Agreed,
    Loaded {
        level: NetId,
        is_as_expected: bool,
    },
    Call(Call<'a>),
}

/// What a server says.
pub(crate) enum ToClient<'a> {
    Manifest(&'a [u8]),
    Welcome {
        client: u64,
        calls_per_second: u64,
    },
    /// A level to load. It enters the world when the client has what play has changed in it.
    Open(NetId, LevelSource),
    Enter {
        level: NetId,
        is_persistent: bool,
    },
    Close(NetId),
    /// All levels end, but for these actors.
    Travel(Vec<NetId>),
    /// A template and its tree, which spawns are patches of.
    Archetype {
        number: u64,
        origin: Origin,
        tree: &'a [u8],
    },
    Spawn(Spawn<'a>),
    Update {
        id: NetId,
        tick: Tick,
        patch: &'a [u8],
    },
    Move {
        id: NetId,
        level: NetId,
    },
    Despawn(NetId),
    /// A placed actor is no longer relevant, and so not the client's own either.
    Release(NetId),
    /// A placed actor is not relevant, though the viewer is near the place that its file gives it.
    Away {
        level: NetId,
        name: &'a str,
    },
    /// A placed actor is no longer in its level.
    Gone {
        level: NetId,
        name: &'a str,
    },
    /// The next message of the bulk lane belongs here, or is out of date.
    Bulk {
        is_wanted: bool,
    },
    Call(Call<'a>),
}

/// All that a client may know of an actor. One that has the actor already gets this when its owner changes.
pub(crate) struct Spawn<'a> {
    pub(crate) id: NetId,
    pub(crate) tick: Tick,
    pub(crate) archetype: u64,
    pub(crate) level: NetId,
    pub(crate) is_owner: bool,
    pub(crate) is_placed: bool,
    /// The name starts with that of the class, which is left out.
    pub(crate) is_named_by_class: bool,
    pub(crate) name: &'a str,
    /// The paths of the subobjects that its file gives it and that it has lost.
    pub(crate) lost_parts: Vec<&'a str>,
    pub(crate) patch: &'a [u8],
}

pub(crate) struct Call<'a> {
    pub(crate) actor: NetId,
    /// The path of the subobject that is called, or nothing.
    pub(crate) path: &'a str,
    pub(crate) function: u64,
    pub(crate) arguments: &'a [u8],
}

/// Where a level comes from.
#[derive(Clone, Debug)]
pub(crate) struct LevelSource {
    pub(crate) name: String,
    /// Nothing for a level that code has made.
    pub(crate) file: String,
    pub(crate) offset: Transform,
    /// Of its replicated actors, as the file has them.
    pub(crate) checksum: u64,
}

impl ToServer<'_> {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        match self {
            ToServer::Hello { protocol, version, manifest } => {
                numbers(&mut out, [0, *protocol]);
                out.text(version);
                out.number(*manifest);
            }
            ToServer::Agreed => out.push(1),
            ToServer::Loaded { level, is_as_expected } => {
                numbers(&mut out, [2, *level, (*is_as_expected).into()])
            }
            ToServer::Call(call) => call.write(3, &mut out),
        }
        out
    }

    pub(crate) fn read(bytes: &[u8]) -> Decoded<ToServer<'_>> {
        let reader = &mut Reader(bytes);
        let message = match reader.byte()? {
            0 => match reader.number()? {
                PROTOCOL => ToServer::Hello {
                    protocol: PROTOCOL,
                    version: reader.text()?,
                    manifest: reader.number()?,
                },
                // The rest may have any form.
                protocol => return Ok(ToServer::Hello { protocol, version: "", manifest: 0 }),
            },
            1 => ToServer::Agreed,
            2 => ToServer::Loaded { level: reader.number()?, is_as_expected: reader.byte()? != 0 },
            3 => ToServer::Call(Call::read(reader)?),
            _ => return malformed("a message is of no known sort"),
        };
        reader.end().map(|()| message)
    }
}

impl ToClient<'_> {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let out = &mut bytes;
        match self {
            ToClient::Manifest(manifest) => {
                out.push(0);
                out.extend_from_slice(manifest);
            }
            ToClient::Welcome { client, calls_per_second } => {
                numbers(out, [1, *client, *calls_per_second])
            }
            ToClient::Open(level, source) => {
                numbers(out, [2, *level]);
                source.write(out);
            }
            ToClient::Enter { level, is_persistent } => {
                numbers(out, [3, *level, (*is_persistent).into()])
            }
            ToClient::Close(level) => numbers(out, [4, *level]),
            ToClient::Travel(kept) => {
                numbers(out, [5, kept.len() as u64]);
                numbers(out, kept.iter().copied());
            }
            ToClient::Archetype { number, origin, tree } => {
                numbers(out, [6, *number]);
                origin.write(out);
                out.extend_from_slice(tree);
            }
            ToClient::Spawn(spawn) => spawn.write(7, out),
            ToClient::Update { id, tick, patch } => {
                numbers(out, [8, *id, *tick]);
                out.extend_from_slice(patch);
            }
            ToClient::Move { id, level } => numbers(out, [9, *id, *level]),
            ToClient::Despawn(id) => numbers(out, [10, *id]),
            ToClient::Gone { level, name } => {
                numbers(out, [11, *level]);
                out.text(name);
            }
            ToClient::Bulk { is_wanted } => numbers(out, [12, (*is_wanted).into()]),
            ToClient::Call(call) => call.write(13, out),
            ToClient::Release(id) => numbers(out, [14, *id]),
            ToClient::Away { level, name } => {
                numbers(out, [15, *level]);
                out.text(name);
            }
        }
        bytes
    }

    pub(crate) fn read(bytes: &[u8]) -> Decoded<ToClient<'_>> {
        let reader = &mut Reader(bytes);
        let message = match reader.byte()? {
            0 => ToClient::Manifest(reader.rest()),
            1 => ToClient::Welcome { client: reader.number()?, calls_per_second: reader.number()? },
            2 => ToClient::Open(reader.counter()?, LevelSource::read(reader)?),
            3 => ToClient::Enter { level: reader.number()?, is_persistent: reader.byte()? != 0 },
            4 => ToClient::Close(reader.number()?),
            5 => ToClient::Travel(reader.list(Reader::number)?),
            6 => ToClient::Archetype {
                number: reader.number()?,
                origin: Origin::read(reader)?,
                tree: reader.rest(),
            },
            7 => ToClient::Spawn(Spawn::read(reader)?),
            8 => ToClient::Update {
                id: reader.number()?,
                tick: reader.number()?,
                patch: reader.rest(),
            },
            9 => ToClient::Move { id: reader.number()?, level: reader.number()? },
            10 => ToClient::Despawn(reader.number()?),
            11 => ToClient::Gone { level: reader.number()?, name: reader.text()? },
            12 => ToClient::Bulk { is_wanted: reader.byte()? != 0 },
            13 => ToClient::Call(Call::read(reader)?),
            14 => ToClient::Release(reader.number()?),
            15 => ToClient::Away { level: reader.number()?, name: reader.text()? },
            _ => return malformed("a message is of no known sort"),
        };
        reader.end().map(|()| message)
    }
}

fn numbers(out: &mut Vec<u8>, numbers: impl IntoIterator<Item = u64>) {
    numbers.into_iter().for_each(|number| out.number(number));
}

impl<'a> Spawn<'a> {
    fn write(&self, sort: u64, out: &mut Vec<u8>) {
        let flags = u64::from(self.is_owner)
            | u64::from(self.is_placed) << 1
            | u64::from(self.is_named_by_class) << 2;
        numbers(out, [sort, self.id, self.tick, self.archetype, self.level, flags]);
        out.text(self.name);
        out.number(self.lost_parts.len() as u64);
        self.lost_parts.iter().for_each(|path| out.text(path));
        out.extend_from_slice(self.patch);
    }

    fn read(reader: &mut Reader<'a>) -> Decoded<Self> {
        let (id, tick, archetype, level) =
            (reader.counter()?, reader.number()?, reader.number()?, reader.number()?);
        let flags = reader.byte()?;
        let [is_owner, is_placed, is_named_by_class] = [1, 2, 4].map(|bit| flags & bit != 0);
        let (name, lost_parts, patch) = (reader.text()?, reader.list(Reader::text)?, reader.rest());
        Ok(Spawn {
            id,
            tick,
            archetype,
            level,
            is_owner,
            is_placed,
            is_named_by_class,
            name,
            lost_parts,
            patch,
        })
    }
}

impl<'a> Call<'a> {
    fn write(&self, sort: u64, out: &mut Vec<u8>) {
        numbers(out, [sort, self.actor, self.function]);
        out.text(self.path);
        out.extend_from_slice(self.arguments);
    }

    fn read(reader: &mut Reader<'a>) -> Decoded<Self> {
        Ok(Call {
            actor: reader.number()?,
            function: reader.number()?,
            path: reader.text()?,
            arguments: reader.rest(),
        })
    }
}

impl LevelSource {
    fn write(&self, out: &mut Vec<u8>) {
        out.text(&self.name);
        out.text(&self.file);
        out.number(self.checksum);
        out.extend(transform_bytes(self.offset));
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        let (name, file, checksum) =
            (reader.text()?.into(), reader.text()?.into(), reader.number()?);
        let floats = reader.bytes(40)?.as_chunks().0;
        let float = |at: usize| f32::from_le_bytes(floats[at]);
        let offset =
            Transform::new([0, 1, 2].map(float), [3, 4, 5, 6].map(float), [7, 8, 9].map(float));
        Ok(LevelSource { name, file, offset, checksum })
    }
}

pub(crate) fn transform_bytes(transform: Transform) -> impl Iterator<Item = u8> {
    let Transform { location, rotation, scale, .. } = transform;
    location.into_iter().chain(rotation).chain(scale).flat_map(f32::to_le_bytes)
}
