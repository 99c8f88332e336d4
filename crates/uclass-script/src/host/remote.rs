//! Functions that run on another machine. Without the feature `net`, each runs where it is called.

pub(crate) use with_feature::*;

const TARGETS: [&str; 3] = ["server", "client", "multicast"];

fn target_position(target: &str) -> Result<usize, String> {
    let position = TARGETS.iter().position(|&known| known == target);
    position.ok_or_else(|| {
        format!("`remote` is \"server\", \"client\" or \"multicast\", not {target:?}")
    })
}

#[cfg(feature = "net")]
mod with_feature {
    use uclass_core::extend::OwnedValue;
    use uclass_core::{Error, FunctionDefinition, FunctionInfo, Obj, Objects};
    use uclass_net::{NetExt, Remote};

    /// The reliable and the unreliable attribute of each target.
    static REMOTES: [[Remote; 2]; 3] = [
        [Remote::SERVER, Remote::SERVER.unreliable()],
        [Remote::CLIENT, Remote::CLIENT.unreliable()],
        [Remote::MULTICAST, Remote::MULTICAST.unreliable()],
    ];

    pub(crate) fn declare(
        function: FunctionDefinition,
        target: &str,
        is_unreliable: bool,
    ) -> Result<FunctionDefinition, String> {
        Ok(function
            .attribute(&REMOTES[super::target_position(target)?][usize::from(is_unreliable)]))
    }

    /// Sends a call to where it is to run. `None` if the function is not remote.
    pub(crate) fn route(
        objects: &mut Objects,
        object: Obj,
        function: &FunctionInfo,
        arguments: &[OwnedValue],
    ) -> Option<Result<(), Error>> {
        function.attribute::<Remote>()?;
        let arguments = Vec::from_iter(arguments.iter().map(|argument| argument.view().to_value()));
        Some(object.call_remote(objects, function.name(), &arguments))
    }

    pub(crate) fn has_authority(objects: &Objects, object: Obj) -> bool {
        object.has_authority(objects)
    }

    pub(crate) fn is_locally_owned(objects: &Objects, object: Obj) -> bool {
        object.is_locally_owned(objects)
    }
}

#[cfg(not(feature = "net"))]
mod with_feature {
    use uclass_core::extend::OwnedValue;
    use uclass_core::{Error, FunctionDefinition, FunctionInfo, Obj, Objects};

    pub(crate) fn declare(
        function: FunctionDefinition,
        target: &str,
        _: bool,
    ) -> Result<FunctionDefinition, String> {
        super::target_position(target).map(|_| function)
    }

    pub(crate) fn route(
        _: &mut Objects,
        _: Obj,
        _: &FunctionInfo,
        _: &[OwnedValue],
    ) -> Option<Result<(), Error>> {
        None
    }

    pub(crate) fn has_authority(_: &Objects, _: Obj) -> bool {
        true
    }

    pub(crate) fn is_locally_owned(_: &Objects, _: Obj) -> bool {
        true
    }
}
