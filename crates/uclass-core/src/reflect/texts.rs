//! The words that describe a class or a property which is defined at run time.

/// Owned, so that they go with the last version of the class that has them.
#[derive(Clone, Default)]
pub(crate) struct Texts {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) category: String,
    pub(crate) aliases: Vec<String>,
}

type Aliases<'a> = Vec<&'a str>;

self_cell::self_cell! {
    /// Texts that can lend their aliases as a `&[&str]`, as those of a Rust class do.
    pub(crate) struct Description {
        owner: Texts,
        #[covariant]
        dependent: Aliases,
    }
}

impl Description {
    pub(crate) fn of(texts: Texts) -> Description {
        Description::new(texts, |texts| texts.aliases.iter().map(String::as_str).collect())
    }

    pub(crate) fn texts(&self) -> &Texts {
        self.borrow_owner()
    }

    pub(crate) fn aliases(&self) -> &[&str] {
        self.borrow_dependent()
    }
}
