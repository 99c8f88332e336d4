//! The object model of uclass.
