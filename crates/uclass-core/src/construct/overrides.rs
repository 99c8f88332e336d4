//! A subclass's choices about the default subobjects that it inherits.

use crate::{Class, UClass};

/// Collects a class's choices in [`Construct::override_subobjects`](crate::Construct).
///
/// A path names a default subobject of a base class, such as `Gun`, or one nested inside it, such as
/// `Gun/Scope`. Of several choices for one path the most derived class's wins, and an outer's beats
/// the subobject's own class's. A path that names nothing is an error.
#[derive(Debug)]
pub struct SubobjectOverrides {
    /// The winning choice comes last.
    pub(super) choices: Vec<Choice>,
}

#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub(super) path: String,
    /// `None` suppresses the subobject.
    pub(super) class: Option<Class>,
    pub(super) used: bool,
}

impl SubobjectOverrides {
    /// Makes the subobject a `U`, which must derive from the class that its creator asks for.
    #[doc(alias = "SetDefaultSubobjectClass")]
    pub fn replace_class<U: UClass>(&mut self, path: &str) {
        let class = Some(Class::native::<U>());
        self.choices.push(Choice { path: path.into(), class, used: false });
    }

    /// Leaves out the subobject, which its creator must have made optional.
    #[doc(alias = "DoNotCreateDefaultSubobject")]
    pub fn suppress(&mut self, path: &str) {
        self.choices.push(Choice { path: path.into(), class: None, used: false });
    }

    /// The winning choice for the subobject `name`, and the choices for those inside it.
    pub(super) fn take(&mut self, name: &str) -> (Option<Option<Class>>, Vec<Choice>) {
        let (mut own, mut nested) = (None, Vec::new());
        for choice in &mut self.choices {
            match choice.path.split_once('/') {
                None if choice.path == name => own = Some(choice.class),
                Some((first, rest)) if first == name => {
                    nested.push(Choice { path: rest.into(), class: choice.class, used: false });
                }
                _ => continue,
            }
            choice.used = true;
        }
        (own, nested)
    }
}
