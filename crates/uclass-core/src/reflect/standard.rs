//! Types that are properties through a stand-in: inclusive ranges, and UUIDs.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use super::{Adapter, Property, Type};

impl<T: Property> Property for RangeInclusive<T> {
    const TYPE: Type<Self> = Type::adapted::<Ends<T>>();
}

/// An inclusive range keeps its ends private, and a half-open one has the same two.
struct Ends<T>(PhantomData<T>);

impl<T: Property> Adapter for Ends<T> {
    type Foreign = RangeInclusive<T>;
    type Proxy = Range<T>;

    fn to_proxy(range: &RangeInclusive<T>) -> Range<T> {
        range.start().clone()..range.end().clone()
    }

    fn from_proxy(Range { start, end }: Range<T>) -> Result<RangeInclusive<T>, String> {
        Ok(start..=end)
    }
}

#[cfg(feature = "uuid-1")]
impl Property for uuid::Uuid {
    const TYPE: Type<Self> =
        Type::adapted_exactly::<super::AsText<Self>>().with_default(Some(Self::nil));
}
