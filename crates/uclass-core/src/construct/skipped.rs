//! Reporting what `construct` puts into a skipped field, which no instance gets.

use tracing::subscriber::NoSubscriber;

use crate::class::{Fingerprint, ObjectRef};

/// Warns of each skipped field of `object` that differs from `before`, in the making of `constructed`.
pub(super) fn report_changes(constructed: &str, before: &[Fingerprint], object: ObjectRef<'_>) {
    let changed =
        object.fingerprints().into_iter().zip(before).filter(|(now, before)| now != *before);
    for (Fingerprint { class, field, .. }, _) in changed {
        let message = format!(
            "constructing `{constructed}` sets `{class}::{field}`, which is `#[uproperty(skip)]`, so no \
             instance gets that value: mark it `#[uproperty(opaque)]` to clone it into each, or set it in \
             `Default` or `post_init_properties`"
        );
        tracing::warn!("{message}");
        // It is a mistake in the program, which its author must see even before setting up a log.
        if cfg!(debug_assertions)
            && tracing::dispatcher::get_default(|log| log.is::<NoSubscriber>())
        {
            eprintln!("uclass: {message}");
        }
    }
}
